"""Likely causes of a syntax error that a parser would not name: merge markers, tabs, typographic quotes."""

import re

_IN_THE_FILE = (
    (re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE), "it holds the markers of a merge conflict; resolve it"),
    (re.compile(r"^```", re.MULTILINE), "it holds a Markdown code fence; remove the ``` lines"),
    (re.compile(r"\x1b\["), "it holds terminal colour codes; save it again without colour"),
    (re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]"), "it holds a control character; remove it"),
)
NO_BREAK_SPACE = "a no-break space stands where a plain space must; retype it"
_NEAR_THE_ERROR = (
    (re.compile(r"^ *\xa0|[:=]\xa0"), NO_BREAK_SPACE),
    (re.compile(r"[:=] *[\u2018\u201c]|^\s*[\u2018\u201c]"), "it has typographic quotes; use plain ones"),
)
_IN_YAML = (
    (re.compile(r"^ *\t\s*[^\s\"{}\[\]]"), "a tab is used to indent; use spaces"),
    (re.compile(r"^\s*(?://|/\*)"), "YAML and JSON have no // comments; remove it"),
)


def likely_cause(text: str, index: int, is_yaml: bool) -> tuple[str, int] | None:
    """The cause and fix, and the index of its line, for an error that a parser found at the line of this index."""
    for pattern, cause in _IN_THE_FILE:
        if found := pattern.search(text):
            return cause, text.count("\n", 0, found.start())
    first = max(index - 2, 0)
    for number, line in enumerate(text.split("\n", index + 2)[first : index + 2], first):
        for pattern, cause in (*_NEAR_THE_ERROR, *(_IN_YAML if is_yaml else ())):
            if pattern.search(line):
                return cause, number
    return None
