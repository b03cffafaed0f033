"""A case is the files before, what changes, the verdict, and any other arguments than `.`."""

import pytest

WEEK, DAY, MONTH = "604800000", "86400000", "2592000000"
CUT, RAISE = (WEEK, DAY), (WEEK, MONTH)
PASSES, REDUCED, REMOVED = [], ["retention-reduced parcels"], ["topic-removed parcels"]


def topic(name="parcels", keep=WEEK, partitions=6):
    return (
        f"apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: {name}\n  labels:\n"
        f"    strimzi.io/cluster: main\nspec:\n  partitions: {partitions}\n  replicas: 3\n  config:\n"
        f"    retention.ms: {keep}\n"
    )


OTHER = {"other/heartbeats.yaml": topic("heartbeats")}


def unread(*paths):
    return [f"unread {path}" for path in paths]


def verdict(result):
    """The errors, which must agree with the exit code."""
    errors = [each for each in result.json["findings"] if each["level"] == "error"]
    files = sorted(each["location"]["path"] for each in errors if each["check"] == "unread-change")
    assert files == sorted(each["path"] for each in result.json["unread"] if each["changed"])
    assert result.code == (2 if files else 1 if errors else 0), result.err
    return sorted(f"{each['check']} {each['topic']}" for each in errors if each["check"] != "unread-change") + unread(
        *files
    )


def each_of(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


def holds(repository, case):
    before, after, expected, *arguments = case
    result = repository.commit(before).commit(after).audit(f"{' '.join(arguments) or '.'} --base HEAD~ --format json")
    assert verdict(result) == expected
