import subprocess
import sys

import pytest

from kafka_headroom.audit.sources.read import read_paths
from tests.audit.sources.helpers import SAMPLES, names, only_topic, read, summary, values, write

CONTEXT = """
variable "env" { default = "prod" }
variable "given_later" {}
variable "typed" {
  type    = map(object({ days = optional(number, 7), note = optional(string) }))
  default = { a = {}, b = { days = "2" } }
}
locals {
  sizes = { small = 1, large = 10 }
  loop  = local.loop
}
"""
MODULE = """
variable "name" {}
variable "retention" { default = 1000 }
resource "kafka_topic" "this" {
  name   = var.name
  config = { "retention.ms" = tostring(var.retention) }
}
"""


def resource(body, label="t", kind="kafka_topic"):
    return f'resource "{kind}" "{label}" {{\n{body}\n}}\n'


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("7 * 24 * 60 * 60 * 1000", "604800000"),
        ("1 + 2 * 3 - (4 - 2) / 4", "6.5"),
        ("10 - 3 - 2", "5"),
        ("1 / 3 * 3 * 86400000", "86400000"),
        ("86400000 / 7 * 7", "86400000"),
        ("tolist(toset([30, 7, 14]))[0]", "7"),
        ('tolist(toset([30, "7", 14]))[0]', "14"),
        ("-7 % 4", "-3"),
        ("0.5 * 3600 * 1000", "1800000"),
        ("9223372036854775806 + 1", "9223372036854775807"),
        ("pow(2, 63) - 1", "9223372036854775807"),
        ("1e9", "1000000000"),
        ('"60" * 1000', "60000"),
        ('var.env == "prod" ? 1 : var.env == "dev" ? 2 : 3', "1"),
        ('var.env != "prod" || 2 > 1 && !false ? "a" : "b"', "a"),
        ('" ${var.env} - ${1 + 1}\\t"', " prod - 2\t"),
        ("<<-EOT\n  a ${var.env}\n  EOT\n", "a prod\n"),
        ('lookup(local.sizes, "huge", local.sizes["large"])', "10"),
        ("try(local.sizes.huge, local.sizes.small)", "1"),
        ("can(local.sizes.huge)", "false"),
        ('coalesce(null, "", "x")', "x"),
        ('join(",", sort(keys(local.sizes)))', "large,small"),
        ('join(",", [for k, v in local.sizes : upper(k) if v > 1])', "LARGE"),
        ('{ for v in ["a", "b"] : "k" => v... }.k[1]', "b"),
        ("max(values(var.typed)[*].days...)", "7"),
        ("[{ a = 1 }, { a = 2 }].*.a[1]", "2"),
        ('var.typed.a.note == null ? "none" : "some"', "none"),
        ('format("%s-%03d", replace("a_b", "_", "."), 7)', "a.b-007"),
        ('length(flatten([for pair in setproduct(range(3), ["a", "b"]) : pair]))', "12"),
        ('element(split(":", "a:b"), 3)', "b"),
        ('merge({ a = 1 }, null, { a = 2 })["a"]', "2"),
        ("merge(var.given_later, { a = 2 }).a", "2"),
        ("var.given_later ? 5 : 5", "5"),
        ("false && var.given_later", "false"),
        ("jsondecode(jsonencode({ a = 1 })).a", "1"),
        ("merge({ a = 2 }, var.given_later).a", None),
        ("var.given_later", None),
        ("var.undeclared", None),
        ("try(var.given_later.days, 5)", None),
        ('lookup(var.given_later, "a", 5)', None),
        ("coalesce(var.given_later, 5)", None),
        ("var.given_later ? 1 : 2", None),
        ('"${var.given_later}0"', None),
        ('"%{ if true }1%{ endif }"', None),
        ("data.x.y.z", None),
        ("terraform.workspace", None),
        ("timestamp()", None),
        ("local.loop", None),
        ("1 / 0", None),
        ("pow(10, 99999999)", None),
    ],
)
def test_an_expression_is_evaluated_or_unknown(expression, value):
    topic = only_topic({"context.tf": CONTEXT, "main.tf": resource(f'config = {{\n"key" = {expression}\n}}')})
    assert values(topic) == {"key": value}


@pytest.mark.parametrize(
    ("loop", "name", "expected"),
    [
        ('for_each = toset(["b", "a", "b"])', "each.value", ["a", "b"]),
        ("for_each = { for k, v in local.sizes : k => v if v > 1 }", "each.key", ["large"]),
        ("for_each = {}", "each.key", []),
        ("for_each = var.given_later", "each.key", [None]),
        ("for_each = merge(var.given_later, { a = 1 })", "each.key", ["a", None]),
        ("count = 2", '"t${count.index}"', ["t0", "t1"]),
        ('count = var.env == "dev" ? 1 : 0', '"a"', []),
        ("count = var.given_later", '"a"', ["a"]),
    ],
)
def test_loops(loop, name, expected):
    declared = read({"context.tf": CONTEXT, "main.tf": resource(f"{loop}\nname = {name}")})
    assert names(declared) == expected
    assert all(topic.conditional for topic in declared.topics if loop.startswith("count"))


def test_a_topic_may_be_built_on_others():
    topics = resource('for_each = toset(["a"])\nname = "shop.${each.key}"')
    letters = resource('for_each = kafka_topic.t\nname = "${each.value.name}.dlq"', "dlq")
    declared = read({"main.tf": topics + letters})
    assert [(t.name, t.identity) for t in declared.topics] == [
        ("shop.a", 'kafka_topic.t["a"]'),
        ("shop.a.dlq", 'kafka_topic.dlq["a"]'),
    ]


def test_an_unknown_map_is_not_an_empty_one_and_null_is_unset():
    assert only_topic({"main.tf": resource("config = var.x")}).configs_opaque
    topic = only_topic({"main.tf": resource('partitions = null\nconfig = merge(var.x, { "a" = 1, "b" = null })')})
    assert (topic.partitions, values(topic), topic.configs_complete) == (None, {"a": "1"}, False)


@pytest.mark.parametrize(
    ("items", "expected"), [("[5]", {"retention.ms": "5"}), ("[]", {}), ("var.x", {"retention.ms": None})]
)
def test_dynamic_blocks(items, expected):
    block = f'dynamic "config" {{\nfor_each = {items}\niterator = it\ncontent {{\nretention_ms = it.value\n}}\n}}'
    assert values(only_topic({"main.tf": resource(block, kind="aiven_kafka_topic")})) == expected


@pytest.mark.parametrize(
    ("kind", "body", "replicas"),
    [
        ("confluent_kafka_topic", 'topic_name = "a"\npartitions_count = 2\nconfig = { "cleanup.policy" = "P" }', None),
        ("redpanda_topic", 'name = "a"\npartition_count = 2\nconfiguration = { "cleanup.policy" = "P" }', None),
        (
            "google_managed_kafka_topic",
            'topic_id = "a"\npartition_count = 2\nconfigs = { "cleanup.policy" = "P" }',
            None,
        ),
        ("aiven_kafka_topic", 'topic_name = "a"\npartitions = 2\nreplication = 3\ncleanup_policy = "P"', 3),
        (
            "yandex_mdb_kafka_topic",
            'name = "a"\npartitions = 2\ntopic_config {\ncleanup_policy = "CLEANUP_POLICY_COMPACT_AND_DELETE"\n}',
            None,
        ),
        (
            "conduktor_console_topic_v2",
            'name = "a"\nspec = { partitions = 2, replication_factor = 3, configs = { "cleanup.policy" = "P" } }',
            3,
        ),
        (
            "kubernetes_manifest",
            'manifest = { apiVersion = "kafka.strimzi.io/v1", kind = "KafkaTopic", metadata = { name = "a" },\n'
            'spec = { partitions = 2, config = { "cleanup.policy" = "P" } } }',
            None,
        ),
        (
            "kubectl_manifest",
            "yaml_body = <<-EOT\n  apiVersion: kafka.strimzi.io/v1\n  kind: KafkaTopic\n  metadata:\n    name: a\n"
            '    namespace: ${var.x}\n  spec:\n    partitions: ${1 + 1}\n    config: {cleanup.policy: "P"}\nEOT',
            None,
        ),
    ],
)
def test_providers(kind, body, replicas):
    topic = only_topic({"main.tf": resource(body.replace('"P"', '"compact,delete"'), kind=kind)})
    assert [*summary(topic).values()] == ["a", 2, replicas, {"cleanup.policy": "compact,delete"}]


def test_data_sources_and_comments_are_no_topics():
    text = f'data "kafka_topic" "a" {{\nname = "a"\n}}\n/*\n{resource("")}*/\n'
    assert (read({"main.tf": text}).topics, read({}).unreadable) == ([], [])


def test_a_service_and_its_topics_agree_on_a_cluster_that_has_no_known_name():
    service = resource(
        "service_name = var.x\nkafka_user_config {\nkafka {\nlog_retention_ms = 5\n}\n}", "s", "aiven_kafka"
    )
    declared = read(
        {"main.tf": service + resource("service_name = aiven_kafka.s.service_name", kind="aiven_kafka_topic")}
    )
    assert declared.topics[0].cluster == declared.brokers[0].cluster == "var.x"
    assert declared.brokers[0].settings["log.retention.ms"].value == "5"


def test_a_module_is_read_for_each_call_and_findings_point_at_the_call():
    call = 'module "orders" {{\n  source = "../modules/topic"\n  name = "orders"\n{}}}\n'
    declared = read(
        {
            "modules/topic/main.tf": MODULE,
            "dev/main.tf": call.format(""),
            "prod/main.tf": call.format("retention = 9\n"),
        }
    )
    found = [(t.location.path, t.identity, *vars_of(t.configs["retention.ms"])) for t in declared.topics]
    assert found == [
        ("dev/main.tf", "module.orders.kafka_topic.this", "1000", "modules/topic/main.tf", 5),
        ("prod/main.tf", "module.orders.kafka_topic.this", "9", "prod/main.tf", 4),
    ]
    assert names(read_paths(["prod"])) == ["orders"]
    assert names(read_paths(["modules"])) == [None]


def vars_of(setting):
    return setting.value, setting.location.path, setting.location.line


def test_modules_that_call_each_other_end():
    calling = 'module "m" {{\nsource = "{}"\nname = "x"\n}}\n'
    declared = read(
        {
            "main.tf": calling.format("./a"),
            "a/main.tf": MODULE + calling.format("../b"),
            "b/main.tf": calling.format("../a"),
        }
    )
    assert names(declared) == ["x"]


def test_data_files_feed_loops_and_findings_point_into_them():
    body = 'for_each = yamldecode(file("${path.module}/topics.yaml"))\nname = each.key\nconfig = each.value.config'
    declared = read({"main.tf": resource(body), "topics.yaml": "a:\n  config:\n    retention.ms: 5\n"})
    assert vars_of(declared.topics[0].configs["retention.ms"]) == ("5", "topics.yaml", 3)
    assert set(declared.texts) == {"main.tf", "topics.yaml"}


def test_a_file_to_each_topic():
    body = 'for_each = fileset(path.module, "topics/*.json")\nname = jsondecode(file(each.value)).name'
    assert names(read({"main.tf": resource(body), "topics/1.json": '{"name": "a"}', "topics/x.txt": ""})) == ["a"]


def test_no_file_outside_the_audited_tree_is_read(tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    (tmp_path / "work" / "link.txt").symlink_to(tmp_path / "outside.txt")
    paths = ["inside.txt", "../outside.txt", str(tmp_path / "outside.txt"), "link.txt"]
    text = "".join(resource(f'name = file("{path}")', f"t{number}") for number, path in enumerate(paths))
    assert names(read({"main.tf": text, "inside.txt": "inside"})) == ["inside", None, None, None]


def test_values_that_terraform_loads_by_itself_beat_defaults():
    write({"main.tf": CONTEXT + resource("name = var.env"), "staging.tfvars": 'env = "staging"'})
    assert only_topic({}).name == "prod"
    assert only_topic({"terraform.tfvars": 'env = "a"'}).name == "a"
    assert only_topic({"b.auto.tfvars.json": '{"env": "b"}'}).name == "b"


def test_one_file_is_read_with_its_folder_but_only_its_topics_are_listed():
    write({"context.tf": CONTEXT + resource('name = "other"', "other"), "main.tf": resource("name = var.env")})
    assert names(read_paths(["main.tf"])) == ["prod"]


def test_a_broken_neighbour_is_reported_only_if_a_topic_needs_it():
    assert only_topic({"main.tf": resource('name = "a"'), "locals.tf": "locals {\n  name = = 1\n}"}).name == "a"
    (unreadable,) = read({"main.tf": resource("name = local.name")}).unreadable
    assert (unreadable.location.path, unreadable.location.line) == ("locals.tf", 2)


def test_a_large_file_is_read_whole_even_where_a_comment_spans_its_pieces():
    blocks = [resource(f'name = "t{number}"', f"t{number}") for number in range(1500)]
    declared = read({"main.tf": "".join(blocks)})
    assert (len(declared.topics), declared.topics[-1].location.line) == (1500, 4498)
    assert names(read({"main.tf": f"/*\n{''.join(blocks[:-1])}*/\n{blocks[-1]}"})) == ["t1499"]


def test_text_beyond_ascii_is_read_wherever_it_falls():
    name = "å€😀" * 500
    assert only_topic({"main.tf": f"# {name}\n" + resource(f'name = "{name}"')}).name == name


def test_a_removed_block_that_keeps_the_data():
    removed = "removed {{\nfrom = kafka_topic.{}\nlifecycle {{\ndestroy = {}\n}}\n}}\n"
    (release,) = read({"main.tf": removed.format("kept", "false") + removed.format("gone", "true")}).released
    assert release.covers('kafka_topic.kept["a"]')
    assert not release.covers("kafka_topic.kept_too")


@pytest.mark.parametrize(("sample", "loaded"), [("strimzi.yaml", False), ("plan.json", False), ("topics.tf", True)])
def test_the_hcl_parser_is_loaded_only_for_hcl(sample, loaded):
    program = (
        "import sys; from kafka_headroom.audit.sources.read import *; read_paths(sys.argv[1:]); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program, SAMPLES / sample], text=True).split()
    assert ("tree_sitter" in modules) is loaded
