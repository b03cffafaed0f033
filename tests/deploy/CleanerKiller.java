import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a broker, and ends its cleaner threads with an exception once the file named by -Dtrigger exists. */
public class CleanerKiller {
    public static void main(String[] arguments) throws Exception {
        new Thread(() -> kafka.Kafka.main(arguments)).start();
        while (!Files.exists(Path.of(System.getProperty("trigger")))) {
            Thread.sleep(100);
        }
        while (true) {
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread.getName().startsWith("kafka-log-cleaner-thread")) {
                    thread.interrupt();
                }
            }
            Thread.sleep(500);
        }
    }
}
