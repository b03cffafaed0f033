"""Batch files, PowerShell and Makefiles, reworded as the shell would have them. Every line keeps its number."""

import re

from kafka_headroom.audit.sources.limits import MAX_NESTING

_CONTINUED = re.compile(r"[`^][ \t]*\n")
_COMMENT = re.compile(r"(?i)\s*@?(?:rem\b|:)")
_FOR = re.compile(r"(?i)for\s+(/\w\b.*?)?%%(\w)\s+in\s*\((.*?)\)\s*do\b\s*(.*)", re.DOTALL)
_IF = re.compile(r"(?i)if\s+(?:/i\s+)?(?:not\s+)?(?:\w+\s+\S+|\S+?\s*==\s*\S+|\S+\s+[a-z]{3}\s+\S+)\s*(.*)", re.DOTALL)
_ELSE = re.compile(r"(?i)\)\s*else\b.*\(")
_SET = re.compile(r'(?i)set\s+(/\w\s+)?"?(\w+)[-+*/]?=(.*?)"?')
_VARIABLE = re.compile(r"%%~?(\w)|%(\w+)%|!(\w+)!|%~?\w*[\d*]")
_NESTING = re.compile(r"(?i)\b(?:for|if)\s")
_JUMP = re.compile(r"(?i)\bgoto\s+(?!:eof)|\bcall\s+:")


def as_shell(text: str, path: str) -> str:
    if not path.endswith((".bat", ".cmd", ".ps1")):
        return text.replace("$$", "$") if path.endswith(("akefile", ".mk")) else text
    text = _CONTINUED.sub("\\\\\n", text.replace("\\", "/"))
    if path.endswith(".ps1"):
        return text
    batch = _Batch(jumps=_JUMP.search(text) is not None)
    return "\n".join(map(batch.line, re.split(r"(?<!\\)\n", text)))


class _Batch:
    def __init__(self, jumps: bool) -> None:
        self._jumps = jumps  # then the order of the lines does not tell what a variable holds
        self._closers: list[str] = []  # for each block that is open

    def line(self, text: str) -> str:
        if len(_NESTING.findall(text)) > MAX_NESTING:
            return text
        reworded = "" if _COMMENT.match(text) else self._statement(text.strip(" \t"))
        return reworded + "\n" * (text.count("\n") - reworded.count("\n"))

    def _statement(self, text: str) -> str:
        text = text.lstrip("@ \t")
        if loop := _FOR.fullmatch(text):
            items = "$(unknown)" if loop[1] else _with_variables(re.sub("[,;]", " ", loop[3]))
            return self._block(f"for {loop[2].upper()} in {items}; do", loop[4], "done")
        if condition := _IF.fullmatch(text):
            return self._block("if unknown; then", condition[1], "fi")
        if text.startswith(")") and self._closers:
            return "else" if _ELSE.fullmatch(text) else self._closers.pop()
        if assignment := _SET.fullmatch(text):
            value = "$(unknown)" if assignment[1] or self._jumps else _with_variables(assignment[3].replace('"', ""))
            return f'{assignment[2].upper()}="{value}"'
        return _with_variables(text)

    def _block(self, opener: str, body: str, closer: str) -> str:
        if body == "(":
            self._closers.append(closer)
            return opener
        depth, inner = len(self._closers), self._statement(body[1:-1] if body[:1] + body[-1:] == "()" else body)
        if len(self._closers) > depth:  # the body opens a block, and this one ends with it
            self._closers[-1] += f"; {closer}"
            return f"{opener} {inner}"
        return f"{opener} {inner}; {closer}"


def _with_variables(text: str) -> str:
    """An apostrophe quotes nothing in a batch file, and the case of a name does not count."""
    plain = text.replace("'", "")
    return _VARIABLE.sub(lambda found: f"${{{(found[1] or found[2] or found[3] or '1').upper()}}}", plain)
