import json

import pytest
from pydantic import BaseModel

from kafka_headroom.audit.sources.syntax.yaml_parser import parse_documents
from kafka_headroom.errors import UserError
from kafka_headroom.text.yaml_file import parse_yaml, read_yaml

SECRET = "hunter2secret"


class Login(BaseModel, extra="forbid"):
    port: int


class Sample(BaseModel, extra="forbid"):
    logins: dict[str, list[Login]]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
def test_any_encoding_and_line_ending(tmp_path, encoding, newline):
    path = tmp_path / "file.yaml"
    path.write_bytes(newline.join(["# note", "a:", "  - é", ""]).encode(encoding))
    file = read_yaml(path)
    assert (file.data, file.where(["a", 0])) == ({"a": ["é"]}, f"{path}:3")


def test_only_unmistakable_values_are_typed():
    text = 'a: [no, 1:30, 007, 1.10, 2026-01-05, 1e3, "1", 1, -2.5, true, null, "\\ud83d\\ude00"]\n5: x'
    as_text = ["no", "1:30", "007", "1.10", "2026-01-05", "1e3", "1"]
    assert parse_yaml(text, "f").data == {"a": [*as_text, 1, -2.5, True, None, "😀"], "5": "x"}


def test_anchors_and_merges():
    assert parse_yaml("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}", "f").data["b"] == {"x": 1, "y": 3}


def alias_bomb(line):
    return "l0: &l0 {a: 1}\n" + "\n".join(line.format(n=n + 1, refs=f"*l{n}, " * 9) for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "f:3: a is already set on line 1"),
        ("a:\n\tb: 1", "f:2: is not valid YAML: found a tab"),
        ("a: [1\nb: 2", "f:2: is not valid YAML"),
        ("a: 1\n---\nb: 2", "f:3: a second YAML document"),
        ("a:\xa01\nb: 2", "no-break spaces"),
        ("- a", "f:1: must hold keys and values"),
        ("a: 1\nb: \x00", "f:2: holds a control character"),
        ("a: {{ .Values.a }}", "template"),
        ("a: &a [*a]", "nested too deeply"),
        pytest.param("a: " + "[" * 60 + "]" * 60, "nested too deeply", id="deep"),
        pytest.param(alias_bomb("l{n}: &l{n} [{refs}]"), "aliases are expanded", id="alias bomb"),
        pytest.param(alias_bomb("l{n}: &l{n} {{<<: [{refs}]}}"), "aliases are expanded", id="merge bomb"),
    ],
)
def test_broken_yaml_names_its_line(text, message):
    with pytest.raises(UserError, match=message):
        parse_yaml(text, "f")


def test_each_faulty_key_gets_a_line_and_a_hint():
    with pytest.raises(UserError) as raised:
        parse_yaml("logins:\n  x:\n    - prot: 1\n    - port: many\n", "f").validate(Sample)
    assert str(raised.value).splitlines() == [
        "f:3: logins.x[0].port: is required",
        "f:3: logins.x[0].prot: unknown key; did you mean port?",
        "f:4: logins.x[1].port: should be a valid integer, unable to parse string as an integer",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "password: {}",
        "password: *{}",
        "password: !{}",
        "password: !{}!x y",
        'password: "{}',
        "password: @{}",
        "password: {}: x",
        "password={}: x",
        "{{password:{}}}",
        "logins: {}",
        "logins: {{x: [port: {}]}}",
    ],
)
def test_no_message_repeats_a_value(text):
    with pytest.raises(UserError) as raised:
        parse_yaml(text.format(SECRET), "f").validate(Sample)
    assert SECRET not in str(raised.value)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "windows.yaml").write_bytes("a: 1\nb: 5 €\n".encode("cp1252"))
    for name, message in (
        ("windows.yaml", "windows.yaml:2: .* save it as UTF-8"),
        ("absent", "No such file"),
        ("", "direc"),
    ):
        with pytest.raises(UserError, match=message):
            read_yaml(tmp_path / name)


@pytest.mark.parametrize("indent", [None, "\t"])
def test_any_valid_json_is_read(indent):
    data = {"k" * 2000: {'"a": \\': ["b", ": c"]}, "last": 1}
    text = json.dumps(data, indent=indent).replace('"last":', '"last"\n:')
    assert parse_yaml(text, "settings.json").data == data
    (document,) = parse_documents(text, "topics.json")
    assert (document, document.places["last"]) == (data, text[: text.index('"last"')].count("\n") + 1)
