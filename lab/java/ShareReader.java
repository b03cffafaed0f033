import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Accepts every record of a topic as a member of a share group. Arguments: TOPIC KEY=VALUE... */
public class ShareReader {
    public static void main(String[] args) throws Exception {
        Properties settings = new Properties();
        for (int i = 1; i < args.length; i++) {
            settings.put(args[i].split("=", 2)[0], args[i].split("=", 2)[1]);
        }
        Thread asked = new Thread(() -> new java.util.Scanner(System.in).hasNext());
        asked.start();
        try (var reader = new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            reader.subscribe(List.of(args[0]));
            while (asked.isAlive()) {
                reader.poll(Duration.ofMillis(200));
                reader.commitSync();
            }
        }
    }
}
