import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.text import patterns
from kafka_headroom.text.patterns import compile_pattern
from lab.product import run


def test_pythons_syntax_holds_and_a_nested_repeat_is_quick():
    assert [compile_pattern(r"(?i)(?!_)(\w)\1.*").fullmatch(name) for name in ("aA\n", "__", "ab")] == [
        True,
        False,
        False,
    ]
    assert not compile_pattern("(a+)+").fullmatch("a" * 200 + "b")


def test_a_pattern_that_would_hang_is_named():
    with pytest.raises(UserError, match=r"'\(a\|aa\)\+' takes too long on the name 'aaaa"):
        compile_pattern("(a|aa)+").fullmatch("a" * 200 + "b")


def test_so_is_one_that_is_slow_on_each_of_many_names(monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS_FOR_A_NAME", 60)
    monkeypatch.setattr(patterns, "_SECONDS_FOR_SLOW_NAMES", 0.2)
    pattern = compile_pattern("(a|aa)+")
    assert not pattern.fullmatch("a" * 22 + "b")
    with pytest.raises(UserError, match="takes too long"):
        any(pattern.fullmatch("a" * 22 + f"b{number}") for number in range(1000))
    assert pattern.fullmatch("aa")


def test_status_names_it_too(tmp_path):
    scenario = tmp_path / "long.yaml"
    scenario.write_text(f"version: 1\ntopics:\n  {'a' * 200}b: {{}}\n")
    result = run("status", "--scenario", scenario, "--topics", "(a|aa)+")
    assert (result.code, "takes too long" in result.err) == (2, True), result.err
