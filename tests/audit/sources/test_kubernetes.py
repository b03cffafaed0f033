import pytest

from tests.audit.sources.helpers import names, only_topic, read, strimzi, values

NAIS = "apiVersion: kafka.nais.io/v1\nkind: Topic\nmetadata:\n  name: a\n  namespace: team\n"


def with_config(lines):
    return only_topic({"t.yaml": strimzi(spec=f"  config:\n{lines}\n")})


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("604800000", "604800000"),
        ('"604800000"', "604800000"),
        ("6.048e+08", "604800000"),
        ("3e+9", "3000000000"),
        ("604800000.0", "604800000"),
        ("604_800_000", "604800000"),
        ('"6.048e+08"', "6.048e+08"),
        ("!!str 6e+08", "6e+08"),
        ("9223372036854775807", "9223372036854775807"),
        ("9.223372036854775807e+18", "9223372036854775807"),
        ("1e+999999", "1e+999999"),
        ("010", "10"),
        ("1.5", "1.5"),
        ("7d", "7d"),
        ("no", "no"),
        ('""', ""),
        ("${RETENTION}", None),
        ("$(RETENTION)", None),
        ("$1", None),
        ("<retention>", None),
        ("__RETENTION__", None),
        ("{retention}", None),
        ("!Ref Retention", None),
        ("!!python/object/apply:os.getcwd ''", None),
    ],
)
def test_a_value_is_what_the_broker_would_be_given(written, value):
    assert values(with_config(f"    retention.ms: {written}")) == {"retention.ms": value}


def test_bare_words_for_truth_count_only_on_switches():
    topic = only_topic({"t.yaml": strimzi("no", "  config:\n    unclean.leader.election.enable: yes\n")})
    assert (topic.name, values(topic)) == ("no", {"unclean.leader.election.enable": "true"})


def test_a_key_without_a_value_is_unset():
    assert values(with_config("    retention.ms:")) == {}


def test_of_a_key_written_twice_the_last_counts_and_the_first_is_noted():
    topic = with_config("    retention.ms: 1\n    retention.ms: 2")
    assert values(topic) == {"retention.ms": "2"}
    assert (topic.shadowed["retention.ms"].value, topic.shadowed["retention.ms"].location.line) == ("1", 7)


def test_anchors_and_merges_are_followed():
    topic = only_topic(
        {"t.yaml": "x: &week {retention.ms: 7, segment.ms: 1}\n" + strimzi(spec="  config: {segment.ms: 2, <<: *week}")}
    )
    assert (values(topic), topic.shadowed) == ({"retention.ms": "7", "segment.ms": "2"}, {})


def test_configs_that_are_no_map_are_a_conflict():
    topic = with_config("    - retention.ms=1")
    assert topic.configs_opaque
    assert "must be a map" in topic.conflicts[0][0]


def test_settings_in_the_wrong_place_are_kept_apart():
    topic = only_topic({"t.yaml": strimzi(spec="  retention.ms: 1\n  configs: {segment.ms: 2}\nconfig: {flush.ms: 3}")})
    assert (topic.configs, set(topic.misplaced)) == ({}, {"retention.ms", "segment.ms", "flush.ms"})


def test_the_group_decides_and_not_the_kind():
    other = strimzi().replace("kafka.strimzi.io", "pubsub.example.com") + "# not kafka.strimzi.io\n"
    assert read({"t.yaml": other}).files_skipped == 1


def test_a_nested_resource_is_found_and_a_reference_to_one_is_not():
    declared = read(
        {
            "t.yaml": """
            extraDeploy:
              - {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: real}, spec: {partitions: 1}}
            ownerReferences:
              - {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, name: referred}
            """
        }
    )
    assert names(declared) == ["real"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (strimzi(), False),
        (strimzi('a\n  annotations: {strimzi.io/managed: "false"}'), True),
        (strimzi("a\n  annotations: {helm.sh/resource-policy: keep}"), True),
        (NAIS, True),
        (NAIS + '  annotations: {kafka.nais.io/removeDataWhenResourceIsDeleted: "true"}', False),
        (
            "apiVersion: topic.kafka.crossplane.io/v1\nkind: Topic\nmetadata: {name: a}\n"
            "spec: {deletionPolicy: Orphan}",
            True,
        ),
    ],
)
def test_whether_the_operator_keeps_the_data(text, kept):
    assert only_topic({"t.yaml": text}).kept_on_removal is kept


def test_nais_brings_its_own_defaults():
    topic = only_topic({".nais/t.yaml": NAIS + "spec:\n  pool: {{kafka-pool}}"})
    assert (topic.name, topic.cluster, topic.configs) == ("team.a", None, {})
    assert topic.format_defaults["min.insync.replicas"] == "2"


def test_a_kustomize_patch_is_no_whole_definition():
    declared = read(
        {
            "base/topic.yaml": strimzi(),
            "prod/kustomization.yaml": "resources: [../base]\npatches:\n  - path: patches/more.yaml",
            "prod/patches/more.yaml": strimzi(),
        }
    )
    assert [(topic.patch, topic.configs_complete) for topic in declared.topics] == [(False, True), (True, False)]


def test_a_jikkou_config_map_may_be_in_another_file_or_missing():
    topic = strimzi(spec="  configMapRefs: [day]").replace("strimzi", "jikkou")
    assert not only_topic({"t.yaml": topic}).configs_complete
    config_map = "apiVersion: core.jikkou.io/v1\nkind: ConfigMap\nmetadata: {name: day}\ndata: {retention.ms: 5}"
    assert values(only_topic({"z.yaml": config_map})) == {"retention.ms": "5"}


def test_broker_defaults():
    declared = read(
        {
            "a.yaml": """
            apiVersion: kafka.strimzi.io/v1
            kind: Kafka
            metadata: {name: shop}
            spec: {kafka: {version: 4.1.0, config: {log.retention.hours: -1}}}
            ---
            apiVersion: kafka.strimzi.io/v1
            kind: KafkaNodePool
            metadata: {name: brokers, labels: {strimzi.io/cluster: shop}}
            spec: {replicas: 5, roles: [broker]}
            ---
            apiVersion: kafka.strimzi.io/v1
            kind: KafkaNodePool
            metadata: {name: controllers, labels: {strimzi.io/cluster: shop}}
            spec: {replicas: 3, roles: [controller]}
            ---
            apiVersion: platform.confluent.io/v1beta1
            kind: Kafka
            metadata: {name: billing}
            spec:
              replicas: 3
              configOverrides:
                server:
                  - log.roll.ms=60000
            ---
            apiVersion: v1
            kind: ConfigMap
            data:
              server.properties: |
                # small
                log.segment.bytes=1024
            """
        }
    )
    found = {
        broker.cluster: (broker.broker_count, broker.kafka_version, key, setting.value, setting.location.line)
        for broker in declared.brokers
        for key, setting in broker.settings.items()
    }
    assert found == {
        "shop": (5, "4.1.0", "log.retention.hours", "-1", 4),
        "billing": (3, None, "log.roll.ms", "60000", 23),
        None: (None, None, "log.segment.bytes", "1024", 30),
    }


def test_a_bare_release_keeps_its_zero():
    topic = only_topic({"t.yaml": strimzi(spec="  config:\n    message.format.version: 3.0\n")})
    assert topic.configs["message.format.version"].value == "3.0"


def test_the_namespace_is_read():
    assert only_topic({"t.yaml": strimzi().replace("metadata:\n", "metadata:\n  namespace: dev\n")}).namespace == "dev"
