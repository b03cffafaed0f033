"""Real producers and consumers that run in the background, through whatever happens to the brokers."""

import itertools
import threading
from contextlib import closing, contextmanager

from confluent_kafka import Consumer, Producer

QUICK_TO_RECOVER = {"log_level": 0, "reconnect.backoff.max.ms": 500, "topic.metadata.refresh.interval.ms": 2000}


@contextmanager
def repeatedly(step, pause):
    """Calls `step` in a thread for the length of the block. Its first error ends it, and is raised on leaving."""
    done, errors = threading.Event(), []

    def loop():
        try:
            while not done.wait(pause):
                step()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    if errors:
        raise errors[0]


@contextmanager
def writing(bootstrap, topics, pause=0.1):
    """Five records to each topic after every pause, spread over its partitions."""
    producer = Producer({"bootstrap.servers": bootstrap, "request.timeout.ms": 5000, **QUICK_TO_RECOVER})
    keys = itertools.count()

    def write():
        for topic in topics * 5:
            producer.produce(topic, bytes(100), key=str(next(keys)))
        producer.poll(0)

    with repeatedly(write, pause):
        yield
    producer.purge()
    producer.flush(10)


@contextmanager
def reading(bootstrap, group, topics, **settings):
    """A member that keeps up, and commits its last record's offset + 1."""
    settings = {
        "bootstrap.servers": bootstrap,
        "group.id": group,
        "auto.offset.reset": "earliest",
        "auto.commit.interval.ms": 1000,
        **QUICK_TO_RECOVER,
        **{key.replace("_", "."): value for key, value in settings.items()},
    }
    with closing(Consumer(settings)) as consumer:
        consumer.subscribe(topics)
        with repeatedly(lambda: consumer.consume(1000, 0.5), 0):
            yield
