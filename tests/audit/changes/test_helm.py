import pytest

from tests.audit.changes.cases import (
    CUT,
    DAY,
    MONTH,
    OTHER,
    PASSES,
    RAISE,
    REDUCED,
    REMOVED,
    WEEK,
    each_of,
    holds,
    topic,
    unread,
    verdict,
)

MANIFEST = "apiVersion: v2\nname: depot\nversion: 0.1.0\n"
VALUES, TEMPLATE = "chart/values.yaml", "chart/templates/topic.yaml"
SETS = f'parcels:\n  keep: "{WEEK}"\n'
CHART = {
    "chart/Chart.yaml": MANIFEST,
    VALUES: f"image: depot:1.4\n{SETS}",
    TEMPLATE: topic(keep="{{ .Values.parcels.keep | quote }}"),
}
LOOP = CHART | {
    VALUES: f'image: depot:1.4\ntopics:\n- name: refunds\n  keep: "{WEEK}"\n- name: parcels\n  keep: "{MONTH}"\n',
    TEMPLATE: "{{- range .Values.topics }}\n---\n" + topic("{{ .name }}", "{{ .keep }}") + "{{- end }}\n",
}
SWITCHED = CHART | {
    VALUES: f"enabled: true\n{SETS}",
    TEMPLATE: "{{- if .Values.enabled }}\n" + topic() + "{{- end }}\n",
}
HELMFILE = CHART | {
    "helmfile.yaml": "environments:\n  live:\n    values: [env/live.yaml]\n---\nreleases:\n- chart: ./chart\n",
    "depot.yaml.gotmpl": "parcels:\n  keep: {{ .StateValues.keepParcels | quote }}\n",
    "env/live.yaml": f'keepParcels: "{WEEK}"\nreplicas: 2\n',
}
RELEASE = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  values:\n    image: a\n"
RELEASE += f'    parcels: {{keep: "{WEEK}"}}\n'
PARAMETER = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    helm:\n      parameters:\n"
PARAMETER += f'      - name: parcels.keep\n        value: "{WEEK}"\n'
NAMED = CHART | {VALUES: "site: north\n", TEMPLATE: topic("{{ .Values.site }}-parcels")}
PARENT = {name.replace("chart/", "app/charts/depot/"): text for name, text in CHART.items()} | {
    "app/Chart.yaml": MANIFEST.replace("depot", "app") + "dependencies:\n- {name: depot, version: 0.1.0, alias: d}\n"
    "- {name: redis, version: 1.0.0, repository: 'https://charts.example.invalid'}\n",
    "app/values.yaml": f'd:\n  parcels:\n    keep: "{MONTH}"\n',
}
LINKED = CHART | {
    "app/Chart.yaml": MANIFEST.replace("depot", "app")
    + "dependencies:\n- {name: depot, version: 0.1.0, repository: 'file://../chart'}\n",
    "app/values.yaml": f'depot:\n  parcels:\n    keep: "{MONTH}"\n',
}
SECRET = {"chart/templates/secret.yaml": 'kind: Secret\ndata: {a: {{ required "give it" .Values.password }}}\n'}
METRICS = {"metrics/Chart.yaml": MANIFEST, "metrics/values.yaml": "retention: 30d\n" + SETS}
MOVED = dict.fromkeys(CHART) | {name.replace("chart/", "helm/depot/"): text for name, text in CHART.items()}
OPTIONAL = CHART | {
    TEMPLATE: CHART[TEMPLATE] + "{{- if .Values.more }}\n---\n" + topic("refunds", MONTH) + "{{- end }}\n"
}
BY_STAGE = '{{ if eq .Values.stage "prod" }}' + MONTH + "{{ else }}" + WEEK + "{{ end }}"
STAGED = CHART | {VALUES: "stage: dev\n", TEMPLATE: topic(keep=BY_STAGE)}
HELPERS = "chart/templates/_helpers.tpl"
IN_A_HELPER = CHART | {
    HELPERS: '{{- define "topic" }}\n' + topic(keep="{{ .parcels.keep | quote }}") + "{{- end }}\n",
    TEMPLATE: '{{ include "topic" .Values }}\n',
    "deploy/prod.yaml": SETS,
}
JOB = CHART | {"ci.yml": f"steps:\n- run: helm upgrade a ./chart --set image=a:1,parcels.keep={WEEK}\n"}
APPLICATION = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    path: chart\n"
DEPLOYED = CHART | {"app.yaml": APPLICATION}

RENDERED = {
    "a cut in the values": (CHART, {VALUES: CUT}, REDUCED),
    "only the values are named": (CHART, {VALUES: CUT}, REDUCED, VALUES),
    "a raise": (CHART, {VALUES: RAISE}, PASSES),
    "a new image": (CHART, {VALUES: ("1.4", "1.5")}, PASSES),
    "a cut in a list": (LOOP, {VALUES: (MONTH, WEEK)}, REDUCED),
    "a topic leaves a list": (LOOP, {VALUES: (f'- name: parcels\n  keep: "{MONTH}"\n', "")}, REMOVED),
    "a topic joins a list": (LOOP, {VALUES: ("topics:\n", f'topics:\n- {{name: new, keep: "{DAY}"}}\n')}, PASSES),
    "a topic is switched off": (SWITCHED, {VALUES: ("true", "false")}, REMOVED),
    "a topic is switched on": (SWITCHED | {VALUES: "enabled: false\n"}, {VALUES: ("false", "true")}, PASSES),
    "a cut in a template that is off": (SWITCHED | {VALUES: "enabled: false\n"}, {TEMPLATE: CUT}, REDUCED),
    "a template that is off goes": (SWITCHED | {VALUES: "enabled: false\n"}, {TEMPLATE: None}, unread(TEMPLATE)),
    "one of two topics is off, and is cut": (OPTIONAL, {TEMPLATE: (MONTH, DAY)}, ["retention-reduced refunds"]),
    "it goes": (OPTIONAL, CHART, unread(TEMPLATE)),
    "it comes": (CHART, OPTIONAL, PASSES),
    "it is switched on": (OPTIONAL, {VALUES: ("image:", "more: true\nimage:")}, PASSES),
    "a cut in a branch that no values take": (STAGED, {TEMPLATE: (MONTH, DAY)}, unread(TEMPLATE)),
    "that branch is in a helper": (
        STAGED
        | {TEMPLATE: topic(keep='{{ include "ms" . }}'), HELPERS: '{{- define "ms" -}}\n' + BY_STAGE + "\n{{- end }}"},
        {HELPERS: (MONTH, DAY)},
        unread(HELPERS),
    ),
    "a file of values takes it": (STAGED | {"prod.yaml": "stage: prod\n"}, {TEMPLATE: (MONTH, DAY)}, REDUCED),
    "and leaves it": (STAGED | {"prod.yaml": "stage: prod\n"}, {"prod.yaml": ("prod", "qa")}, REDUCED),
    "a file with that key among others": (
        STAGED | {"a.yaml": "stage: prod\nb: 1\n"},
        {"a.yaml": ("prod", "qa")},
        PASSES,
    ),
    "a workflow's name beside a chart": (
        {"Chart.yaml": MANIFEST, "values.yaml": "name: a\n", "templates/t.yaml": topic("{{ .Values.name }}")}
        | {".github/workflows/a.yml": "name: build\non: push\n"},
        {".github/workflows/a.yml": ("build", "test")},
        PASSES,
    ),
    "the named values do not": (STAGED, {TEMPLATE: (MONTH, DAY)}, PASSES, f". --values {VALUES}"),
    "one file switches it on, and another cuts": (
        CHART
        | {VALUES: "enabled: false\n", TEMPLATE: "{{- if .Values.enabled }}\n" + CHART[TEMPLATE] + "{{- end }}\n"}
        | {"common.yaml": "enabled: true\n", "prod.yaml": SETS},
        {"prod.yaml": CUT},
        unread("prod.yaml"),
    ),
    "a helper is given all values": (IN_A_HELPER, {"deploy/prod.yaml": CUT}, REDUCED),
    "a cut in a step's --set": (JOB, {"ci.yml": CUT}, unread("ci.yml")),
    "an image in the same --set": (JOB, {"ci.yml": ("a:1", "a:2")}, PASSES),
    "a release goes": (DEPLOYED, {"app.yaml": None}, unread("app.yaml")),
    "it goes with its chart": (OTHER | DEPLOYED, dict.fromkeys(DEPLOYED), REMOVED),
    "a release moves, and another comes": (
        DEPLOYED,
        {"app.yaml": None, "apps/a.yaml": APPLICATION, "apps/b.yaml": APPLICATION},
        PASSES,
    ),
    "helmfile uninstalls": (
        HELMFILE,
        {"helmfile.yaml": ("./chart\n", "./chart\n  installed: false\n")},
        unread("helmfile.yaml"),
    ),
    "beside a value that helmfile gets by its path": (
        HELMFILE
        | {
            "depot.yaml.gotmpl": 'parcels:\n  keep: {{ .Values | get "a.b" }}\n',
            "env/live.yaml": "a:\n  b: 1\n  c: 2\n",
        },
        {"env/live.yaml": (": 2", ": 3")},
        PASSES,
    ),
    "a cut in an environment": (CHART | {"chart/values-prod.yaml": SETS}, {"chart/values-prod.yaml": CUT}, REDUCED),
    "a first override": (CHART | {"deploy/prod.yaml": "image: a\n"}, {"deploy/prod.yaml": SETS.replace(*CUT)}, REDUCED),
    "a dropped override": (CHART | {"deploy/prod.yaml": SETS.replace(*RAISE)}, {"deploy/prod.yaml": "a: 1\n"}, REDUCED),
    "values outside the paths": (CHART | {"deploy/prod.yaml": SETS}, {"deploy/prod.yaml": CUT}, REDUCED, "chart"),
    "a chart outside the paths": (CHART | {"deploy/prod.yaml": SETS}, {"deploy/prod.yaml": CUT}, REDUCED, "deploy"),
    "a new file of values": (CHART, {"deploy/prod.yaml": SETS.replace(*CUT)}, unread("deploy/prod.yaml")),
    "a new chart": (OTHER, CHART | {"chart/values-dev.yaml": SETS.replace(*CUT)}, PASSES),
    "the last values win": (
        CHART | {"a.yaml": SETS, "b.yaml": SETS},
        {"a.yaml": CUT},
        PASSES,
        ". --values a.yaml --values b.yaml",
    ),
    "a cut in helmfile's environment": (HELMFILE, {"env/live.yaml": CUT}, unread("env/live.yaml")),
    "something else in that environment": (HELMFILE, {"env/live.yaml": (": 2", ": 3")}, PASSES),
    "a cut in a Flux release": (CHART | {"flux.yaml": RELEASE}, {"flux.yaml": CUT}, unread("flux.yaml")),
    "an image in a Flux release": (CHART | {"flux.yaml": RELEASE}, {"flux.yaml": ("image: a", "image: b")}, PASSES),
    "a cut in an Argo CD parameter": (CHART | {"argo.yaml": PARAMETER}, {"argo.yaml": CUT}, unread("argo.yaml")),
    "a cut in a job's --set": (
        CHART | {"deploy.sh": f"helm upgrade depot ./chart \\\n  --set parcels.keep={WEEK}\n"},
        {"deploy.sh": CUT},
        unread("deploy.sh"),
    ),
    "a templated name gains a neighbour": (
        NAMED,
        {TEMPLATE: topic("{{ .Values.site }}-labels") + "---\n" + NAMED[TEMPLATE].replace(*CUT)},
        ["retention-reduced north-parcels"],
    ),
    "a value renames a topic": (NAMED, {VALUES: "site: south\n"}, ["topic-removed north-parcels"]),
    "a parent cuts its subchart": (PARENT, {"app/values.yaml": (MONTH, WEEK)}, REDUCED),
    "a parent cuts a linked chart": (LINKED, {"app/values.yaml": (MONTH, WEEK)}, REDUCED),
    "another template needs a secret": (CHART | SECRET, {VALUES: CUT}, REDUCED),
    "the topic's template stops rendering": (CHART, {TEMPLATE: ("| quote", "| nothing")}, unread(TEMPLATE)),
    "another chart's retention": (
        CHART | METRICS,
        {"metrics/values.yaml": "retention: 7d\n" + SETS.replace(*CUT)},
        PASSES,
    ),
    "the chart moves": (CHART, MOVED, PASSES, "helm"),
    "the chart moves with a cut": (CHART, MOVED | {"helm/depot/values.yaml": SETS.replace(*CUT)}, REDUCED, "helm"),
}
UNRENDERED = {
    "a cut in the values": (CHART, {VALUES: CUT}, unread(VALUES)),
    "a new image": (CHART, {VALUES: ("1.4", "1.5")}, PASSES),
    "a new label": (CHART, {TEMPLATE: ("  labels:\n", "  labels:\n    app: {{ .Values.image }}\n")}, PASSES),
    "a cut in a list": (LOOP, {VALUES: (MONTH, WEEK)}, unread(VALUES)),
    "a topic is switched off": (SWITCHED, {VALUES: ("true", "false")}, unread(VALUES)),
    "values elsewhere": (CHART | {"deploy/prod.yaml": SETS}, {"deploy/prod.yaml": CUT}, unread("deploy/prod.yaml")),
    "a literal becomes a value": (CHART | {TEMPLATE: topic()}, {TEMPLATE: CHART[TEMPLATE]}, unread(TEMPLATE)),
    "a literal is raised": (NAMED, {TEMPLATE: RAISE}, PASSES),
    "a parent cuts its subchart": (PARENT, {"app/values.yaml": (MONTH, WEEK)}, unread("app/values.yaml")),
    "the chart moves": (CHART, MOVED, PASSES),
}


@each_of(RENDERED)
def test_with_helm(repository, case):
    holds(repository, case)


@each_of(UNRENDERED)
def test_without_helm(repository, only_git, case):
    holds(repository, case)


@pytest.mark.parametrize(
    ("files", "change", "line"),
    [
        (LOOP, (MONTH, WEEK), 6),
        (CHART | {VALUES: "a: 1\ndays: 7\n", TEMPLATE: topic(keep="{{ mul .Values.days 86400000 }}")}, ("7", "1"), 2),
    ],
)
def test_a_finding_points_at_the_value_that_changed(repository, files, change, line):
    (finding,) = (
        repository.commit(files).write({VALUES: change}).audit("--base HEAD --format json").json["findings"][:1]
    )
    assert (finding["check"], finding["location"]) == ("retention-reduced", {"path": VALUES, "line": line})


def test_a_render_that_hangs_is_cut_short_and_not_judged(repository, only_git, monkeypatch):
    (only_git / "helm").write_text("#!/bin/sh\nexec /bin/sleep 20\n")
    (only_git / "helm").chmod(0o755)
    monkeypatch.setattr("kafka_headroom.audit.sources.render.programs.TIME_LIMIT_SECONDS", 0.1)
    result = repository.commit(CHART).write({VALUES: CUT}).audit("--base HEAD --format json")
    assert (verdict(result), "takes over 0.1s" in result.err) == (unread(VALUES), True)


def test_helms_own_words_are_not_shown(repository):
    files = CHART | {TEMPLATE: "{{ fail .Values.password }}\n" + CHART[TEMPLATE], VALUES: f"password: hunter2\n{SETS}"}
    result = repository.commit(files).write({VALUES: CUT}).audit("--base HEAD")
    assert (result.code, "fails at templates/topic.yaml:1" in result.out) == (2, True)
    assert "hunter2" not in result.out + result.err


def test_named_values_that_helm_refuses_are_given_as_the_cause(repository):
    result = repository.write(CHART | {"prod.yaml": "a: ["}).audit("chart --values prod.yaml")
    assert "`helm template` fails" in result.out
