"""Recognising text that a deployment step replaces before Kafka sees it."""

import re

MASK = "\ue000"  # stands in for a template's expression; YAML takes it for a letter

_ANYWHERE = re.compile(rf"{MASK}|\$[{{(\w]|\{{\{{|[#%]\{{|<%|\(\(\w")
_WORD = r"[A-Za-z_][\w .:-]{1,60}"
_IN_A_NAME = re.compile(rf"(?:[\w.-]{{0,249}}+(?:<{_WORD}>|<<{_WORD}>>|\{{{_WORD}\}}|@@?\w+@@?|%%?\w+%%?))++[\w.-]*+")
_SHOUTED = re.compile(r"__[A-Z][A-Z0-9_]{0,80}__")
_SIGNS = re.compile(rf"[{MASK}$<{{@%(]|__")


def is_placeholder(text: str) -> bool:
    if not _SIGNS.search(text):
        return False
    return bool(_ANYWHERE.search(text) or _IN_A_NAME.fullmatch(text) or _SHOUTED.fullmatch(text))
