"""Values that reach a chart or a root module by a way that no reader follows."""

from tests.audit.changes.cases import (
    CUT,
    DAY,
    MONTH,
    OTHER,
    PASSES,
    REDUCED,
    REMOVED,
    WEEK,
    each_of,
    holds,
    topic,
    unread,
)


def manifest(folder, more=""):
    return {f"{folder}/Chart.yaml": f"apiVersion: v2\nname: {folder}\nversion: 1.0.0\n{more}"}


def chart(keep="{{ .Values.queue.keep | quote }}", first=""):
    files = {"depot/templates/topic.yaml": first + topic(keep=keep), "depot/values.yaml": VALUES.replace(WEEK, MONTH)}
    return manifest("depot") | files


def resource(keep):
    settings = f'  name = "parcels"\n  partitions = 6\n  config = {{\n    "retention.ms" = {keep}\n  }}\n'
    return f'resource "kafka_topic" "parcels" {{\n{settings}}}\n'


def cut_in(path, files, expected=None):
    return OTHER | files, {path: CUT}, unread(path) if expected is None else expected


VALUES = f'queue:\n  keep: "{WEEK}"\n'
PROD = {"env/prod.yaml": VALUES}
HELPER = {"depot/templates/_a.tpl": '{{- define "keep" -}}\n{{ .Values.queue.keep }}\n{{- end }}\n'}
JOB = {"Makefile": "all:\n\thelm upgrade a ./depot -f env/prod.yaml --set tag=1\n"}
RELEASE = "kind: Application\nsource:\n  path: depot\n  helm:\n    parameters:\n    - name: queue.keep\n"
RELEASE += "      value: {{ .Values.depotMs }}\n"
APPS = manifest("apps") | {"apps/templates/a.yaml": RELEASE, "apps/values.yaml": f"depotMs: {WEEK}\n"}
WRAPPED = {"web/values.yaml": f"depot:\n  queue: {{keep: {WEEK}}}\n"}
MODULE = {"kafka/main.tf": 'variable "keep" {}\n' + resource("var.keep")}
BY_STAGE = f'variable "env" {{\n  default = "dev"\n}}\nlocals {{\n  keep = {{ dev = {DAY}, prod = {WEEK} }}\n}}\n'
UNIT = 'terraform {\n  source = "../kafka"\n}\ninputs = '

CHARTS = {
    "values under another name": cut_in(
        "env/prod.yaml", chart("{{ $v.queue.keep | quote }}", "{{- $v := .Values }}\n") | PROD, REDUCED
    ),
    "values by dig": cut_in(
        "env/prod.yaml", chart('{{ dig "queue" "keep" "1" .Values.AsMap | quote }}') | PROD, REDUCED
    ),
    "values through a helper": cut_in(
        "env/prod.yaml", chart('{{ include "keep" . | quote }}') | HELPER | PROD, REDUCED
    ),
    "a file of the chart": cut_in(
        "depot/a.yaml",
        chart('{{ (.Files.Get "a.yaml" | fromYaml).queue.keep | quote }}') | {"depot/a.yaml": VALUES},
        REDUCED,
    ),
    "a job takes other values": (chart() | PROD | JOB, {"Makefile": ("prod", "dev")}, unread("Makefile")),
    "the job takes another image": (chart() | PROD | JOB, {"Makefile": ("tag=1", "tag=2")}, PASSES),
    "a chart of releases": cut_in("apps/values.yaml", chart() | APPS),
    "a chart that depends on it": cut_in(
        "web/values.yaml", chart() | manifest("web", "dependencies:\n- name: depot\n") | WRAPPED
    ),
    "a chart that does not": cut_in("web/values.yaml", chart() | manifest("web") | WRAPPED, PASSES),
}
MODULES = {
    "an entry that a var file picks": cut_in(
        "main.tf", {"main.tf": BY_STAGE + resource("local.keep[var.env]"), "prod.tfvars": 'env = "prod"\n'}, REDUCED
    ),
    "a file that the workspace picks": cut_in(
        "env/prod.yaml", {"main.tf": resource('yamldecode(file("env/${terraform.workspace}.yaml")).queue.keep')} | PROD
    ),
    "a job takes another var file": (
        MODULE | {"kafka/prod.tfvars": f"keep = {WEEK}\n", "kafka/run.sh": "terraform apply -var-file=prod.tfvars\n"},
        {"kafka/run.sh": ("prod", "dev")},
        unread("kafka/run.sh"),
    ),
    "Terragrunt's inputs from a file": cut_in(
        "live/a.yaml",
        MODULE | {"live/terragrunt.hcl": UNIT + 'yamldecode(file("a.yaml"))\n', "live/a.yaml": f"keep: {WEEK}\n"},
    ),
    "a remote module known by its label": cut_in(
        "a.tf", {"a.tf": f'module "a_topic" {{\n  source = "a/b/c"\n  ms = {WEEK}\n}}\n'}
    ),
    "an unknown provider's topic": ({"a.tf": 'resource "acme_kafka_topic" "a" {\n}\n'}, {"a.tf": None}, unread("a.tf")),
    "a topic becomes a comment": ({"a.tf": resource(WEEK)}, {"a.tf": f"/*\n{resource(WEEK)}*/\n"}, REMOVED),
}


@each_of(CHARTS | MODULES)
def test_a_change(repository, case):
    holds(repository, case)
