"""JSON for a YAML parser, which refuses tabs, a key of over 1,024 characters, and a line break before a colon."""

import json
import re

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?')


def json_as_yaml(text: str) -> str | None:
    """The same data on the same lines, with each key marked as one. None if the text is not JSON."""
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return None
    return _STRING.sub(lambda found: f"? {found[0]}" if found[1] else found[0], text.replace("\t", " "))
