"""`review` of 10,000 topics beside one poll of them: `python -m benchmarks.review`.

The brokers are those of benchmarks/scale.py. Every topic is read and falls short, which is the most work. Exits 1 if
the review takes more than three times the poll.
"""

import io
import sys
import time
from contextlib import closing

from kafka_headroom.advice.review import Question, rates_of_read_topics, review
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.review_json import review_json
from kafka_headroom.report.review_table import print_review
from kafka_headroom.report.terminal import console
from kafka_headroom.text.units import DAY
from lab.wire_cluster import WireCluster

TOPICS, PARTITIONS, GROUPS, TOPICS_PER_GROUP = 10_000, 5, 1_000, 20
MOST_POLLS = 3


def main() -> int:
    brokers = WireCluster(TOPICS, PARTITIONS, GROUPS, TOPICS_PER_GROUP, age=6 * DAY)
    marks = [time.process_time()]

    def lap(step: str) -> None:
        marks.append(time.process_time() - brokers.cpu_seconds)
        print(f"| {step} | {marks[-1] - marks[-2]:.2f} |")

    print("| Step | CPU seconds |\n|---|---|")
    with closing(BrokerCluster(brokers.bootstrap, 600, Security.plaintext(), connect=brokers.connect)) as cluster:
        snapshot = Monitor(cluster, WatchOptions(one_shot=True)).poll()
        lap("One poll, as `status` makes it")
        rates = rates_of_read_topics(cluster, snapshot)
        lap("Write rates")
    result = review_json(review(Outages(snapshot, rates), Question(8 * DAY)))
    to_json(result)
    lap("The review, as JSON")
    print_review(console(io.StringIO()), result)
    lap("The table too")
    polls, raised = (
        (marks[-1] - marks[0]) / (marks[1] - marks[0]),
        sum(bool(t["recommended"]) for t in result["topics"]),
    )
    met = polls <= MOST_POLLS and raised == TOPICS
    print(f"{'met' if met else 'MISSED'}: {raised:,} topics sized in {polls:.1f} times one poll, that poll included")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
