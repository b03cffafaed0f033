"""The one place where a file's bytes become text."""

import logging
from json import detect_encoding

from bs4.dammit import UnicodeDammit

logging.getLogger("bs4.dammit").disabled = True  # it takes an empty file for one that it could not decode


def decode(data: bytes) -> str:
    """Reads UTF-8, -16 and -32, with or without a byte-order mark, and Latin-1, which Java uses for properties.

    The first encoding that fits is taken, so valid UTF-8 is never guessed to be another. Line ends become `\\n`.
    """
    text = UnicodeDammit(data, user_encodings=[detect_encoding(data), "utf-8", "latin-1"]).unicode_markup or ""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined keep their marks in the middle, and DOS ends a file with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")
