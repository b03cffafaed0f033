from tests.audit.changes.cases import CUT, DAY, PASSES, RAISE, REDUCED, REMOVED, WEEK, each_of, holds, topic, unread


def resource(label="parcels", name='"parcels"', keep=f'"{WEEK}"', more=""):
    return (
        f'resource "kafka_topic" "{label}" {{\n  name = {name}\n  partitions = 6\n  replication_factor = 3\n'
        f'  config = {{ "retention.ms" = {keep} }}\n{more}}}\n'
    )


def moved(origin, target):
    return f"moved {{\n  from = {origin}\n  to = {target}\n}}\n"


def ignoring(what):
    return {"main.tf": resource(more=f"  lifecycle {{\n    ignore_changes = {what}\n  }}\n")}


MAIN = {"main.tf": resource()}
RENAMED = resource("events")
NAMES = 'locals {\n  names = ["parcels"]\n}\n'
COUNTED = {"main.tf": NAMES + resource("all", "local.names[count.index]", more="  count = length(local.names)\n")}
EACH = NAMES + resource("all", "each.key", more="  for_each = toset(local.names)\n")
OPEN = 'variable "keep_ms" {}\n' + resource(keep="var.keep_ms")
DEFAULTED = OPEN.replace("{}", f'{{\n  default = "{WEEK}"\n}}')
SETS = f'keep_ms = "{WEEK}"\nzones = 2\n'
PROD = "env/prod.tfvars"
CALL = 'module "a" {\n  source = "./topic"\n}\n'
MODULE = {"main.tf": CALL, "topic/main.tf": resource()}
REMOTE = 'module "parcels" {\n  source = "git::https://example.invalid/kafka-topic.git?ref=v2"\n  days = 7\n}\n'
STREAM = f'module "a" {{\n  source = "acme/stream/aws"\n  partitions = 6\n  retention_ms = {WEEK}\n}}\n'
NETWORK = 'module "network" {\n  source = "git::https://example.invalid/network.git"\n  zones = 2\n}\n'
LOGS = 'resource "aws_cloudwatch_log_group" "kafka" {\n  retention_in_days = 7\n}\n'
WORKSPACE = f'locals {{\n  keep = {{\n    prod = "{WEEK}"\n  }}\n  zones = 2\n}}\n'
WORKSPACE += resource(keep="local.keep[terraform.workspace]")
UNIT = f'terraform {{\n  source = "../../topics"\n}}\ninputs = {{\n  keep_ms = "{WEEK}"\n  zones = 2\n}}\n'
LIVE = "live/prod/terragrunt.hcl"
PREFIXED = 'variable "env" {}\n' + resource(name='"${var.env}-parcels"')
FORGET = "removed {\n  from = kafka_topic.parcels\n  lifecycle {\n    destroy = false\n  }\n}\n"
JSON = '{"locals": {"keep": "' + WEEK + '"},\n"resource": {"kafka_topic": {"parcels": {"name": "parcels",\n'
JSON += '"partitions": 6, "config": {"retention.ms": "${local.keep}"}}}}}'
STACK = "Resources:\n  Parcels:\n    Type: AWS::MSK::Topic\n    Properties:\n      TopicName: parcels\n"
STACK += f"      PartitionCount: 6\n      Configs:\n        Fn::Base64: |\n          retention.ms={WEEK}\n"
OFF, ON = (
    {"main.tf": f'variable "on" {{\n  default = {n}\n}}\n' + resource(more="  count = var.on\n")} for n in (0, 1)
)
MSK = f'resource "aws_msk_topic" "a" {{\n  name = "parcels"\n  configs = <<J\n{{"retention.ms": {WEEK}}}\nJ\n}}\n'

ADDRESSES = {
    "a new label": (MAIN, {"main.tf": RENAMED}, REMOVED),
    "a new label that is moved": (
        MAIN,
        {"main.tf": RENAMED, "moved.tf": moved("kafka_topic.parcels", "kafka_topic.events")},
        PASSES,
    ),
    "a chain of moves": (
        MAIN,
        {
            "main.tf": RENAMED
            + moved("kafka_topic.b", "kafka_topic.events")
            + moved("kafka_topic.parcels", "kafka_topic.b")
        },
        PASSES,
    ),
    "a move of something else": (MAIN, {"main.tf": RENAMED + moved("kafka_topic.b", "kafka_topic.events")}, REMOVED),
    "another file": (MAIN, {"main.tf": "", "topics.tf": resource()}, PASSES),
    "a count shifts": (COUNTED, {"main.tf": ('["parcels"', '["labels", "parcels"')}, REMOVED),
    "a count grows": (COUNTED, {"main.tf": ('"parcels"]', '"parcels", "labels"]')}, PASSES),
    "a count is added": (MAIN, {"main.tf": resource(more="  count = 1\n")}, PASSES),
    "count becomes for_each": (COUNTED, {"main.tf": EACH}, REMOVED),
    "and is moved": (COUNTED, {"main.tf": EACH + moved("kafka_topic.all[0]", 'kafka_topic.all["parcels"]')}, PASSES),
    "into a module": (MAIN, MODULE, REMOVED),
    "a module's new label": (MODULE, {"main.tf": ('"a"', '"b"')}, REMOVED),
    "a module is moved": (MODULE, {"main.tf": CALL.replace('"a"', '"b"') + moved("module.a", "module.b")}, PASSES),
    "one of two calls goes": (MODULE | {"main.tf": CALL + CALL.replace('"a"', '"b"')}, {"main.tf": CALL}, REMOVED),
    "into another root": ({"a/main.tf": resource()}, {"a/main.tf": "", "b/main.tf": resource()}, REMOVED),
    "and is forgotten": ({"a/main.tf": resource()}, {"a/main.tf": FORGET, "b/main.tf": resource()}, PASSES),
    "over to an operator": (MAIN, {"main.tf": "", "parcels.yaml": topic()}, REMOVED),
    "the root moves": ({"a/main.tf": resource()}, {"a/main.tf": None, "b/c/main.tf": resource()}, PASSES, "b"),
    "the root moves with a cut": (
        {"a/main.tf": resource()},
        {"a/main.tf": None, "b/c/main.tf": resource(keep=DAY)},
        REDUCED,
        "b",
    ),
    "a nameless topic is moved": (
        {"main.tf": PREFIXED},
        {"main.tf": PREFIXED.replace('"parcels" {', '"b" {') + moved("kafka_topic.parcels", "kafka_topic.b")},
        PASSES,
    ),
    "a nameless topic's new label": (
        {"main.tf": PREFIXED},
        {"main.tf": ('"parcels" {', '"b" {')},
        ["topic-removed None"],
    ),
    "a new logical id": ({"stack.yaml": STACK}, {"stack.yaml": ("Parcels:", "Events:")}, REMOVED),
    "a cut in a stack": ({"stack.yaml": STACK}, {"stack.yaml": CUT}, REDUCED),
    "in its short form": ({"a.yaml": STACK.replace("\n        Fn::Base64:", " !Base64")}, {"a.yaml": CUT}, REDUCED),
    "a Kubernetes resource's new name": (
        {"t.yaml": topic("old").replace("spec:", "spec:\n  topicName: parcels")},
        {"t.yaml": ("old", "new")},
        REMOVED,
    ),
    "the config is ignored": (ignoring("[config]"), {"main.tf": CUT}, PASSES),
    "all is ignored": (ignoring("all"), {"main.tf": CUT}, PASSES),
    "the key is ignored": (ignoring('[config["retention.ms"]]'), {"main.tf": CUT}, PASSES),
    "another key is ignored": (ignoring('[partitions, config["segment.ms"]]'), {"main.tf": CUT}, REDUCED),
}
VARIABLES = {
    "only terraform.tfvars is named": (
        {"infra/main.tf": OPEN, "infra/terraform.tfvars": SETS},
        {"infra/terraform.tfvars": CUT},
        REDUCED,
        "infra/terraform.tfvars",
    ),
    "a var file": ({"main.tf": OPEN, PROD: SETS}, {PROD: CUT}, unread(PROD)),
    "a var file over a default": (
        {"main.tf": DEFAULTED, PROD: "zones = 2\n"},
        {PROD: SETS.replace(*CUT)},
        unread(PROD),
    ),
    "a var file in JSON": (
        {"main.tf": OPEN, "a.tfvars.json": f'{{"keep_ms": {WEEK}}}'},
        {"a.tfvars.json": CUT},
        unread("a.tfvars.json"),
    ),
    "something else in a var file": ({"main.tf": OPEN, PROD: SETS}, {PROD: ("= 2", "= 3")}, PASSES),
    "another root's var file": ({"a/main.tf": OPEN, "b/main.tf": "", "b/x.tfvars": SETS}, {"b/x.tfvars": CUT}, PASSES),
    "a common name in a var file beside the module": (
        {"a/main.tf": PREFIXED, PROD: 'env = "a"\n'},
        {PROD: ('"a"', '"b"')},
        unread(PROD),
    ),
    "that var file is another module's": (
        {"a/main.tf": PREFIXED, PROD: 'env = "a"\nzones = 2\n'},
        {PROD: ('"a"', '"b"')},
        PASSES,
    ),
    "a var file that is given": ({"main.tf": OPEN, PROD: SETS}, {PROD: CUT}, REDUCED, f". --var-file {PROD}"),
    "and raises": ({"main.tf": OPEN, PROD: SETS}, {PROD: RAISE}, PASSES, f". --var-file {PROD}"),
    "var files under paths": (
        {
            "main.tf": OPEN,
            PROD: SETS,
            "dev.tfvars": SETS,
            "s.yaml": f"paths: [var_files: {PROD}, var_files: dev.tfvars]",
        },
        {PROD: CUT, "dev.tfvars": RAISE},
        REDUCED,
        ". --config s.yaml",
    ),
    "a job's variable": (
        {"main.tf": OPEN, "ci.yml": f"env:\n  TF_VAR_keep_ms: {WEEK}\n"},
        {"ci.yml": CUT},
        unread("ci.yml"),
    ),
    "a workspace's entry": ({"main.tf": WORKSPACE}, {"main.tf": CUT}, unread("main.tf")),
    "another local": ({"main.tf": WORKSPACE}, {"main.tf": ("zones = 2", "zones = 3")}, PASSES),
    "a new topic beside it": ({"main.tf": WORKSPACE}, {"main.tf": WORKSPACE + resource("b", '"b"')}, PASSES),
    "a nameless topic is raised": ({"main.tf": PREFIXED}, {"main.tf": RAISE}, PASSES),
    "a nameless topic is renamed": ({"main.tf": PREFIXED}, {"main.tf": ("-parcels", "-events")}, unread("main.tf")),
    "Terragrunt's input": ({"topics/main.tf": DEFAULTED, LIVE: UNIT}, {LIVE: CUT}, unread(LIVE)),
    "another of its inputs": ({"topics/main.tf": OPEN, LIVE: UNIT}, {LIVE: ("= 2", "= 3")}, PASSES),
    "Terragrunt's remote module": ({LIVE: UNIT.replace("../../", "git::x.invalid//kafka-")}, {LIVE: CUT}, unread(LIVE)),
    "a remote module's argument": ({"main.tf": REMOTE}, {"main.tf": ("= 7", "= 1")}, unread("main.tf")),
    "its version": ({"main.tf": resource() + REMOTE}, {"main.tf": ("v2", "v3")}, unread("main.tf")),
    "its removal": (MAIN | {"b.tf": REMOTE}, {"b.tf": None}, unread("b.tf")),
    "its local": (
        {"main.tf": REMOTE.replace("= 7", "= local.days"), "b.tf": "locals {\n  days = 7\n}\n"},
        {"b.tf": ("7", "1")},
        unread("b.tf"),
    ),
    "a module known by its arguments": ({"main.tf": STREAM}, {"main.tf": CUT}, unread("main.tf")),
    "another module beside it": ({"main.tf": REMOTE + NETWORK}, {"main.tf": ("= 2", "= 3")}, PASSES),
    "another kind of retention": (MAIN | {"logs.tf": LOGS}, {"logs.tf": ("7", "1")}, PASSES),
    "a resource that is off by default": (OFF, {"main.tf": CUT}, unread("main.tf")),
    "it comes": ({"a.tf": resource("b", '"b"')}, OFF, PASSES),
    "it is switched on": (OFF, ON, PASSES),
    "it is switched off": (ON, OFF, REMOVED),
    "a loop loses its last item": ({"main.tf": EACH}, {"main.tf": ('["parcels"]', "[]")}, REMOVED),
    "a module known by its source and a limit": (
        {"main.tf": 'module "a" {\n  source = "acme/stream/kafka"\n  retention_days = 7\n}\n'},
        {"main.tf": ("7", "1")},
        unread("main.tf"),
    ),
    "JSON in a here-document": ({"main.tf": MSK}, {"main.tf": CUT}, REDUCED),
    "a local in JSON": ({"main.tf.json": JSON}, {"main.tf.json": CUT}, REDUCED),
}


@each_of(ADDRESSES | VARIABLES)
def test_a_change(repository, case):
    holds(repository, case)


def test_terragrunts_files_are_told_to_audit_terragrunts_plan(repository):
    unit = UNIT.replace(f'"{WEEK}"', "local.common.locals.week")
    repository.commit({"topics/main.tf": OPEN, LIVE: unit, "common.hcl": f"locals {{\n  week = {WEEK}\n}}\n"})
    result = repository.write({"common.hcl": CUT}).audit("--base HEAD --format json")
    assert (result.code, "terragrunt show -json" in result.err) == (2, True)
