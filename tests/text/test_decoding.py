import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kafka_headroom.text.decoding import decode

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
WESTERN = ["a", "pw", "é", "né", "pässword", "a: 1\n", "+AGE-", "\x1b[31mred\x1b[0m", "#" * 300_000 + "\nname: på\n"]


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["no mark", "byte-order mark"])
@pytest.mark.parametrize("encoding", UNICODE)
def test_unicode(encoding, mark):
    for text in [*WESTERN, "secret€", "# 保持期間\n", "a: 🙂"]:
        assert decode((mark + text).encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252"])
def test_single_bytes(encoding):
    for text in WESTERN:
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", [*UNICODE, "latin-1", "cp1252"])
def test_a_password_with_one_accented_letter(encoding):
    for letter in map(chr, range(0xA1, 0x100)):
        for text in (f"{letter}abc", f"pa{letter}s", f"sasl.password=secre{letter}\n"):
            assert decode(text.encode(encoding)) == text


def test_bytes_that_only_windows_prints_are_read_as_java_reads_them():
    assert decode("a€".encode("cp1252")) == "a\x80"


@settings(derandomize=True, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")))
def test_valid_utf8_is_never_read_as_anything_else(text):
    assert decode(text.encode()) == text


def test_an_encoding_that_the_text_names_is_not_believed():
    text = '<?xml version="1.0" encoding="koi8-r"?>é'
    assert decode(text.encode()) == decode(text.encode("latin-1")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_an_empty_file_is_empty_and_logs_nothing(encoding, caplog):
    assert (decode("".encode(encoding)), caplog.records) == ("", [])


def test_line_ends_inner_marks_and_the_end_of_a_dos_file():
    assert decode("a\r\nb\r\r\nc\r\ufeffd\n\x1a".encode()) == "a\nb\nc\nd\n"
