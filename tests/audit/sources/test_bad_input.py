import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES
from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.model.audit.definition import SchemaMapping
from tests.audit.sources.helpers import SAMPLES, names, read, strimzi

RESOURCE = 'resource "kafka_topic" "t" {{\n  name = "t"\n  {}\n}}\n'
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
FRAGMENTS = [
    *"{}[]()\"'`\\$#&*!|>:,-=?%\t\n\0\xa0\ue000²",
    *("{{", "}}", "{{ if x }}", "{{ end }}", "{% else %}", "${", "%{", "<<", "<<EOF\n", "---\n", "&a ", "*a", "/*"),
    *("null", "true", "[]", "{}", "[[1]]", "{a: b}", "-1", "1e999", "9" * 5000, "$(", "$((", "; do ", "done", "() {"),
]
NOISE = st.sampled_from(["", *FRAGMENTS])


def doubling(first, step):
    chain = "".join(f"v{n + 1} = {step.replace('X', f'local.v{n}')}\n" for n in range(40))
    return f"locals {{\nv0 = {first}\n{chain}}}\n"


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("t.yaml", strimzi(spec="\tpartitions: 3\n"), 6, "tab"),
        ("t.yaml", strimzi(spec="  replicas:\xa03\n  partitions: 3\n"), 6, "no-break space"),
        ("t.yaml", strimzi(spec="  config:\n    retention.ms:\xa05\n"), 7, "no-break space"),
        ("t.yaml", strimzi(spec="\xa0\xa0partitions: 3\n"), 6, "no-break space"),
        ("t.yaml", strimzi(spec='  topicName: "a\n  partitions: 3\n'), 6, "quoted"),
        ("t.yaml", strimzi(spec="  a: \0\n"), 6, "control character"),
        ("t.yaml", strimzi(spec="<<<<<<< HEAD\n  a: 1\n=======\n"), 6, "merge conflict"),
        ("t.yaml", f"```yaml\n{strimzi()}", 1, "Markdown"),
        ("t.yaml", strimzi(spec="  config: *missing\n"), 6, "anchor"),
        ("t.yaml", strimzi(spec="  config: &self {a: *self}\n"), 6, "anchor"),
        ("t.yaml", strimzi().replace("KafkaTopic", "Kafkatopic"), 2, "kind: KafkaTopic"),
        ("t.yaml", strimzi(""), 3, "no name"),
        ("t.yaml", strimzi("a") + strimzi("b"), 7, "---"),
        ("t.yaml", "topics:\n  a:\n    partitions: 1\n   replication: 1\n", 4, "not valid YAML"),
        ("plan.json", '{"resource_changes": [\n{"type": "kafka_topic", "change": {', 2, "not valid YAML or JSON"),
        ("t.tf", RESOURCE.format("partitions = = 3"), 3, "not valid HCL"),
        ("t.tf", RESOURCE.format("partitions = \u201c3\u201d"), 3, "typographic quotes"),
        ("t.tf", RESOURCE.format("partitions = " + " " * 200_000), 1, "not valid HCL"),
        ("t.yaml", strimzi(spec="  a: " + "[" * 100_000), 6, "limit of 100 levels"),
        ("t.yaml", strimzi() + ALIAS_BOMB, 19, "aliases expand"),
        ("t.yaml", strimzi() + "{{ if a }}" * 1000, 7, "limit of 100 levels"),
        ("t.tf", RESOURCE.format(f"partitions = {'(' * 5000}1{')' * 5000}"), 1, "limit of 100 levels"),
        ("t.tf", RESOURCE.format("count = 1000000000"), 1, "limit of 100,000 items"),
        ("t.tf", RESOURCE.format("for_each = setproduct(range(999), range(999), range(999))"), 1, "100,000 items"),
        ("t.tf", RESOURCE.format("config = local.v40") + doubling('"x"', '"${X}${X}"'), 1, "characters"),
        ("t.tf", RESOURCE.format("config = flatten(local.v40)") + doubling("[1]", "[X, X]"), 1, "items"),
        ("t.tf", RESOURCE.format("config = [for a in range(9999) : [for b in range(9999) : 1]]"), 1, "steps"),
        ("t.sh", "a=x\n" + "a=$a$a; " * 60 + "kafka-topics --create --topic $a", 2, "characters"),
        ("t.sh", "for a in 1 2 3 4; do " * 30 + "kafka-topics --create --topic a", 1, "steps"),
        ("t.sh", "kafka-topics --create --topic " + "$(" * 5000, 1, "limit of 100 levels"),
    ],
    ids=lambda value: str(value)[-20:].encode("unicode_escape").decode(),
)
def test_a_topic_file_that_cannot_be_read_is_named_and_the_rest_is_read(name, text, line, cause, monkeypatch):
    if cause == "steps":  # the real limits take a second each to reach
        monkeypatch.setattr("kafka_headroom.audit.sources.terraform.modules.MAX_TERRAFORM_STEPS", 30_000)
        monkeypatch.setattr("kafka_headroom.audit.sources.shell.script.MAX_SCRIPT_STEPS", 3000)
    declared = read({name: text, "z.yaml": strimzi("fine")})
    (unreadable,) = declared.unreadable
    assert cause in unreadable.message
    assert (unreadable.location.path, unreadable.location.line) == (name, line)
    assert "fine" in names(declared)


def test_a_broken_document_or_block_hides_no_other():
    documents = "---\n".join([strimzi("a"), strimzi("broken", "  a: [\n"), strimzi("b")])
    blocks = [
        RESOURCE.format(line).replace('= "t"', f'= "{name}"')
        for name, line in zip("cxd", ["", 'a = "{', ""], strict=True)
    ]
    declared = read({"a.yaml": documents, "b.tf": "".join(blocks)})
    assert names(declared) == ["a", "b", "c", "d"]
    assert [entry.location.path for entry in declared.unreadable] == ["a.yaml", "b.tf"]


def test_files_that_are_not_about_topics_are_skipped_even_if_broken():
    files = {
        "ci.yaml": "jobs: [",
        "bomb.yaml": ALIAS_BOMB,
        "user.yaml": "apiVersion: kafka.strimzi.io/v1\nkind: KafkaUser\n# kind: KafkaTopic\nspec: [",
        "main.tf": 'resource "aws_s3_bucket" {{{',
        "run.sh": "echo 'never closed",
        "image.yaml": bytes(range(256)),
        "program": bytes(range(256)),
        "empty.json": "",
    }
    declared = read(files)
    assert (declared.unreadable, declared.files_skipped, declared.texts) == ([], len(files), {})


def test_a_file_past_the_size_limit_is_refused_only_if_it_is_about_topics():
    for name, start in {"topics.yaml": strimzi(), "data.json": "[1, 2]"}.items():
        with Path(name).open("w") as file:
            file.write(start + "\n" * 1000)
            file.truncate(MAX_FILE_BYTES + 1)
    (unreadable,) = read_paths(["."]).unreadable
    assert (unreadable.location.path, unreadable.message) == (
        "topics.yaml",
        "it is larger than the limit of 32 MiB; split it",
    )


@st.composite
def damaged(draw, text):
    """Whole words are swapped too, so that much of the damage gets past the parser and reaches a reader."""
    pieces = re.findall(r'"[^"\n]*"|[\w.-]+|\s+|.', text)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(pieces)))
        length = draw(st.sampled_from([0, 1, 1, 1, 2, 10, 1000]))
        pieces[start : start + length] = [draw(NOISE | st.sampled_from(pieces or [""]))]
    return "".join(pieces).encode()


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
@given(data=st.data())
def test_no_damage_crashes_a_reader_and_every_line_given_exists(sample, data):
    content = data.draw(damaged((SAMPLES / sample).read_text()) | st.binary())
    Path(sample).write_bytes(content)
    mapping = SchemaMapping("*.yaml", topics="*.*", configs="config", partitions="spec.partitions")
    for mappings in ([], [mapping]) if sample.endswith(".yaml") else ([],):
        declared = read_paths([sample], Request(mappings))
        settings_read = [setting for topic in declared.topics for setting in topic.configs.values()]
        for item in (*declared.topics, *declared.unreadable, *settings_read):
            assert 1 <= item.location.line <= content.count(b"\n") + content.count(b"\r") + 1
