import pytest

from tests.audit.sources.helpers import only_topic, read, strimzi, values


def templated(spec):
    return only_topic({"t.yaml": strimzi(spec=spec)})


@pytest.mark.parametrize(
    "lines",
    [
        "    retention.ms: {{ .Values.ms | default 5 }}",
        '    retention.ms: "{{ index .Values "a: b" }}"',
        "    retention.ms: {{ .days }}000",
        "    retention.ms: {{ if .prod }}1{{ else }}2{{ end }}",
        "    retention.ms: {{- .ms }}",
        "    retention.ms:\n      {{- toYaml .ms | nindent 6 }}",
        "    retention.ms: {{ mul 1000\n      .seconds }}",
        "    {{- if .prod }}\n    retention.ms: 1\n    {{- end }}",
        "    {{- if .prod }}\n    retention.ms: 1\n    {{- else }}\n    retention.ms: 2\n    {{- end }}",
        "    {{#if prod}}\n    retention.ms: 1\n    {{/if}}",
        "    {% if prod %}\n    retention.ms: 1\n    {% endif %}",
        "    %{ if prod }\n    retention.ms: 1\n    %{ endif }",
        "    retention.ms: ${prod ? 1 : 2}",
        "    retention.ms: <%= ms %>",
    ],
)
def test_what_a_template_decides_is_unknown_and_the_rest_is_read(lines):
    topic = templated(f"  config:\n{lines}\n    segment.ms: 9\n")
    assert values(topic) == {"retention.ms": None, "segment.ms": "9"}
    assert topic.configs["segment.ms"].location.line == 8 + lines.count("\n")
    assert (topic.configs_complete, topic.conditional, topic.shadowed) == (True, False, {})


@pytest.mark.parametrize(
    "splice",
    [
        "    {{- toYaml .more | nindent 4 }}",
        "{{ toYaml .more | indent 4 }}",
        '{{ include "more" . }}',
        "    {{- range $key, $value := .more }}\n    {{ $key }}: {{ $value }}\n    {{- end }}",
    ],
)
def test_after_a_splice_other_keys_are_unknown(splice):
    topic = templated(f"  config:\n    segment.ms: 9\n{splice}\n")
    assert (values(topic), topic.configs_complete, topic.configs_opaque) == ({"segment.ms": "9"}, False, False)
    assert templated(f"  config:\n{splice}\n").configs_opaque


def test_a_splice_elsewhere_leaves_the_configs_whole():
    topic = only_topic({"t.yaml": strimzi('a\n  labels:\n    {{- include "labels" . | nindent 4 }}')})
    assert (topic.configs_complete, topic.replication_factor) == (True, None)


def test_a_spliced_spec_leaves_nothing_unset():
    topic = templated("  {{- toYaml .spec | nindent 2 }}\n")
    assert (topic.partitions.value, topic.replication_factor.value, topic.configs_opaque) == (None, None, True)


def test_the_arms_of_a_condition_are_both_read():
    text = f"{{{{ if .a }}}}\n{strimzi()}{{{{ else }}}}\n---\n{strimzi(spec='  partitions: 4')}\n{{{{ end }}}}"
    topics = read({"t.yaml": text}).topics
    assert [(topic.partitions.value, topic.conditional) for topic in topics] == [("3", True), ("4", True)]


def test_a_templated_api_version_is_told_by_the_cluster_label():
    text = strimzi("a\n  labels: {strimzi.io/cluster: shop}").replace("kafka.strimzi.io/v1", '{{ include "api" . }}')
    assert only_topic({"t.yaml": text}).cluster == "shop"


def test_a_template_that_only_rendering_makes_yaml_is_one_unknown_topic():
    topic = templated("  config:\n  {{- if .a }}\n    - b\n  {{- else }}\n    c: d\n  {{- end }}\n")
    assert (topic.name, topic.configs_opaque) == (None, True)


def test_a_plain_mistake_in_a_template_is_still_reported():
    (unreadable,) = read({"t.yaml": strimzi("{{ .name }}", "  partitions: 3\n replicas: 3\n")}).unreadable
    assert unreadable.location.line == 7


def test_an_open_brace_in_a_comment_swallows_nothing():
    assert templated("  # write {{ for a value\n  partitions: 3\n  config: {a: {b: c}}\n").partitions.value == "3"
