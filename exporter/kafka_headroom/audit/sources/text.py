"""Text from bytes, however an editor or a shell saved them."""

import codecs

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)
_END_OF_DOS_FILE = "\x1a"


def decode(data: bytes, *, lenient: bool = False) -> str:
    """The text with `\\n` line ends and no byte-order mark. Stray bytes raise ValueError unless `lenient`."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding, "replace" if lenient else "strict")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise ValueError(f"line {line} is not valid {encoding}; save the file as UTF-8") from None
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined keep their marks in the middle.
    return text.replace("\ufeff", "").removesuffix(_END_OF_DOS_FILE)


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:256]
    if b"\0" in start:
        even, odd = start[0::2].count(0), start[1::2].count(0)
        if max(even, odd) > len(start) // 4 > 4 * min(even, odd):
            return "UTF-16-LE" if odd > even else "UTF-16-BE"
    return "UTF-8"
