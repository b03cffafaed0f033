import pytest

from kafka_headroom.model.audit.definition import SchemaMapping
from tests.audit.sources.helpers import names, only_topic, read, summary, values

TOPICCTL = "meta: {name: a, cluster: c}\nspec:\n  partitions: 1\n"
LAYOUT = "Topic: a\tPartitionCount: {}\tReplicationFactor: 3\tConfigs: retention.ms=5,segment.ms=9\n"
OVERRIDES = "Dynamic configs for topic a are:\n  retention.ms=5 sensitive=false synonyms={}\n"


@pytest.mark.parametrize(
    ("lines", "configs", "refused"),
    [
        ("  retentionMinutes: 0", {}, False),
        ("  retentionMinutes: -1", {}, True),
        ("  retentionMinutes: 5\n  settings: {retention.ms: 7}", {"retention.ms": "7"}, True),
    ],
)
def test_topicctl_minutes(lines, configs, refused):
    topic = only_topic({"t.yaml": TOPICCTL + lines})
    assert (values(topic), bool(topic.conflicts)) == (configs, refused)


def test_a_julieops_plan_fills_in_what_the_topic_leaves_out():
    descriptor = "context: c\nprojects:\n  - name: p\n    topics:\n      - {name: t, plan: gold, config: {a: own}}"
    topic = only_topic({"descriptor.yaml": descriptor})
    assert (values(topic), topic.configs_complete, topic.partitions.value) == ({"a": "own"}, False, None)
    topic = only_topic({"plans.yaml": "plans:\n  gold:\n    config: {a: plan, b: plan, num.partitions: 4}"})
    assert (values(topic), topic.configs_complete, topic.partitions.value) == ({"a": "own", "b": "plan"}, True, "4")


@pytest.mark.parametrize(
    "text",
    [
        "provisioning: {enabled: false, topics: [{name: a}]}",
        "kafka: {enabled: false, provisioning: {enabled: true, topics: [{name: a}]}}",
        "topics:\n  a: {partitions: 1, replicas: 3}",
        "image: app\ntopics:\n  a: {partitions: 1}",
        "topics:\n  - {name: a, partitions: 1}",
    ],
)
def test_what_is_switched_off_or_only_looks_alike_is_skipped(text):
    assert read({"values.yaml": text}).files_skipped == 1


def test_asyncapi_references_and_parameters():
    declared = read(
        {
            "api.yaml": """
            channels:
              shop.{region}.orders: {bindings: {$ref: "#/components/channelBindings/big"}}
              shop/refunds: {bindings: {kafka: {partitions: 2}}}
            components: {channelBindings: {big: {kafka: {partitions: 50}}}}
            """
        }
    )
    assert [(topic.name, topic.partitions.value) for topic in declared.topics] == [(None, "50"), (None, "2")]


def test_the_two_tools_dumps_are_merged_within_a_folder():
    declared = read({"dev/a.txt": LAYOUT.format(1), "prod/a.txt": LAYOUT.format(6), "prod/b.txt": OVERRIDES})
    assert [(topic.partitions.value, values(topic)) for topic in declared.topics] == [
        ("1", {"retention.ms": "5", "segment.ms": "9"}),
        ("6", {"retention.ms": "5"}),
    ]


def test_old_and_coloured_kafka_configs_output():
    topic = only_topic(
        {"a.txt": "\x1b[32mConfigs for topic 'a' are cleanup.policy=compact,delete,retention.ms=5\x1b[0m"}
    )
    assert (topic.name, values(topic)) == ("a", {"cleanup.policy": "compact,delete", "retention.ms": "5"})


def test_a_dump_copied_from_a_web_page():
    assert values(only_topic({"a.txt": OVERRIDES.replace(" ", "\xa0")})) == {"retention.ms": "5"}


def test_a_brokers_own_value_beats_the_clusters():
    dump = (
        "Dynamic configs for broker 1 are:\n  log.retention.ms=1 sensitive=false synonyms={}\n"
        "Default configs for brokers in the cluster are:\n  log.retention.ms=2 sensitive=false synonyms={}\n"
    )
    assert read({"a.txt": dump}).brokers[0].settings["log.retention.ms"].value == "1"


def test_properties_of_clients_and_controllers_are_no_broker_defaults():
    files = {"client.properties": "bootstrap.servers=a:1", "controller.properties": "process.roles=controller"}
    assert read(files).files_skipped == 2


@pytest.mark.parametrize(
    ("mapping", "text"),
    [
        (
            SchemaMapping("topics/*.yaml", name="$file", configs="create", partitions="size.partitions"),
            "create: {retention.ms: 5}\nsize: {partitions: 2}",
        ),
        (
            SchemaMapping("**/a.yaml", topics="kafka.*", name="$key", configs="with", partitions="with.num.partitions"),
            "kafka:\n  a:\n    with: {retention.ms: 5, num.partitions: 2}",
        ),
        (
            SchemaMapping("*.yaml", topics="teams.*.topics.*", configs="config", partitions="partitions"),
            "teams:\n  shop:\n    topics:\n      - {name: a, partitions: 2, config: {retention.ms: 5}}",
        ),
    ],
)
def test_a_teams_own_schema(mapping, text):
    assert read({"estate/topics/a.yaml": text}).topics == []
    (topic,) = read({}, [mapping]).topics
    assert [*summary(topic).values()] == ["a", 2, None, {"retention.ms": "5"}]


def test_a_mapping_covers_only_its_files_and_a_broken_one_is_reported():
    files = {"topics/a.yaml": "name: a", "topics/deeper/b.yaml": "name: b", "topics/c.yaml": "name: [", "d.yaml": "["}
    declared = read(files, [SchemaMapping("topics/*.yaml")])
    assert (names(declared), [entry.location.path for entry in declared.unreadable]) == (["a"], ["topics/c.yaml"])
