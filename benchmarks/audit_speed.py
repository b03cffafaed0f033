"""The whole `kafka-headroom audit` of many topics, against what the parser libraries alone need.

Run as `python -m benchmarks.audit_speed`. Times are CPU seconds of a fresh process, the best of several runs.
With `--against CHECKOUT` it is set against another version of the product instead, in runs that take turns.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.repository import Repository

HERE = Path(__file__).parent.parent
PARSER_FACTOR = 3
GROWTH_FACTOR = 12

TOPICS = {
    "yaml": """---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: topic-{number}
  labels:
    strimzi.io/cluster: main
spec:
  partitions: {partitions}
  replicas: 3
  config:
    cleanup.policy: {policy}
    retention.ms: {retention}
    min.insync.replicas: 2
""",
    "tf": """resource "kafka_topic" "topic_{number}" {{
  name               = "topic-{number}"
  partitions         = {partitions}
  replication_factor = 3
  config = {{
    "cleanup.policy"      = "{policy}"
    "retention.ms"        = "{retention}"
    "min.insync.replicas" = "2"
  }}
}}
""",
}
# Each gives every value and its line, which is the least that an audit needs. It prints its own CPU time.
PARSERS = {
    "yaml": """
import yaml
start = time.process_time()
documents = [list(yaml.compose_all(path.read_text(), yaml.CSafeLoader)) for path in paths]
""",
    "tf": """
import tree_sitter, tree_sitter_hcl
start = time.process_time()
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_hcl.language()))
for path in paths:
    pending = [parser.parse(path.read_bytes()).root_node]
    while pending:
        pending += pending.pop().children
""",
}


def write_topics(folder: Path, syntax: str, count: int, one_file: bool) -> Path:
    """No two topics are alike, and one in fifty has a finding."""
    folder.mkdir()
    texts = [
        TOPICS[syntax].format(
            number=number,
            partitions=1 + number % 24,
            policy="compact" if number % 50 == 0 else "delete",
            retention=86_400_000 + 60_000 * number,
        )
        for number in range(count)
    ]
    for number, text in enumerate(["".join(texts)] if one_file else texts):
        path = folder / f"team-{number // 50}" / f"topic-{number}.{syntax}"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return folder


def audit(folder: Path, runs: int, *flags: str, checkout: Path = HERE) -> tuple[float, float]:
    """Seconds and peak MiB."""
    results = []
    command = [sys.executable, "-m", "kafka_headroom", "audit", ".", *flags]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve() / "exporter")}
    for _ in range(runs):
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"the audit of {folder} exited with {process.returncode}")
        results.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(results)


def parse(folder: Path, syntax: str, runs: int) -> float:
    program = f"import pathlib, time\npaths = list(pathlib.Path().rglob('*.{syntax}')){PARSERS[syntax]}"
    command = [sys.executable, "-c", f"{program}print(time.process_time() - start)"]
    return min(float(subprocess.check_output(command, cwd=folder)) for _ in range(runs))


def measure(root: Path, syntax: str, one_file: bool, count: int, runs: int) -> bool:
    one, some, many = (write_topics(root / str(size), syntax, size, one_file) for size in (1, count, 10 * count))
    start_up, _ = audit(one, runs)
    parser = parse(some, syntax, runs)
    seconds, memory = audit(some, runs)
    more_seconds, more_memory = audit(many, 1)
    ratio, slower, larger = (seconds - start_up) / parser, more_seconds / seconds, more_memory / memory
    print(
        f"{syntax:4} {'one file' if one_file else 'a file each':11} start-up {start_up:.2f} s, parser {parser:.2f} s, "
        f"audit {seconds:.2f} s and {memory:.0f} MiB: {ratio:.1f}x the parser. "
        f"Ten times the topics: {slower:.1f}x the time, {larger:.1f}x the memory",
        flush=True,
    )
    return ratio < PARSER_FACTOR and max(slower, larger) <= GROWTH_FACTOR


def compare(root: Path, syntax: str, one_file: bool, count: int, runs: int, other: Path) -> bool:
    folder = write_topics(root / "topics", syntax, count, one_file)
    Repository(folder).commit({})
    ratios: list[float] = []
    for flags in ((), ("--base", "HEAD")):
        turns = [[audit(folder, 1, *flags, checkout=each)[0] for each in (HERE, other)] for _ in range(runs)]
        ours, theirs = map(min, zip(*turns, strict=True))
        ratios.append(ours / theirs)
        label = f"{syntax:4} {'one file' if one_file else 'a file each':11} {' '.join(flags):11}"
        print(f"{label} {ours:.2f} s against {theirs:.2f} s: {ratios[-1]:.2f}x", flush=True)
    return max(ratios) <= 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    met = []
    for syntax in TOPICS:
        for one_file in (True, False):
            with tempfile.TemporaryDirectory() as root:
                case = Path(root), syntax, one_file, options.topics, options.runs
                met.append(compare(*case, options.against) if options.against else measure(*case))
    if options.against and not all(met):
        sys.exit(f"missed: no slower than {options.against}")
    if not all(met):
        sys.exit(f"missed: under {PARSER_FACTOR}x the parser, and at most {GROWTH_FACTOR}x for ten times the topics")


if __name__ == "__main__":
    main()
