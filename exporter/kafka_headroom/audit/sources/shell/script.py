"""Following a script's variables, loops and functions to the Kafka commands that it would run."""

import re
import textwrap
from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats.documents import read_documents
from kafka_headroom.audit.sources.formats.kubernetes import resources as kubernetes
from kafka_headroom.audit.sources.limits import MAX_NESTING, MAX_SCRIPT_STEPS, Budget, UnreadableError, too_deep
from kafka_headroom.audit.sources.shell.expansion import Argument, Variables, expand, read_into
from kafka_headroom.audit.sources.shell.lexer import Command, Lexer, Word
from kafka_headroom.audit.sources.shell.structure import Compound, grouped
from kafka_headroom.audit.sources.shell.tools import CREATE_TOPICS, Topics, listed_topics
from kafka_headroom.audit.sources.syntax.placeholders import MASK
from kafka_headroom.model.audit.definition import Location

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*\])?(\+?)=")
_KEYED_ITEM = re.compile(r"\[([^\]]*)\]=(.*)", re.DOTALL)
_DECLARERS = ("export", "local", "readonly", "declare", "typeset")
_PRINTERS = ("echo", "@echo", "printf", "log", "print", "grep", "rem", "REM", "Write-Host")
_ACTION = re.compile(r"-(?:create|alter|delete)(?![\w-])(?<!\w-create)(?<!\w-delete)")
_SUBCOMMAND = re.compile(r"topic[\s\"',-]+(?:create|alter-config|update|delete)\b")
_SUBJECT = re.compile(r"-(?:topic(?<!\w-topic)|-entity-name)(?![\w-])")
_TOKEN = re.compile(r"[^\W_]+")


def may_hold(text: str) -> bool:
    return CREATE_TOPICS in text or bool((_ACTION.search(text) and _SUBJECT.search(text)) or _SUBCOMMAND.search(text))


def read(script: str, path: str, context: ReadContext, first_line: int = 1) -> None:
    """The script may be the whole file, or a string inside it that starts at this line."""
    interpreter = _Interpreter(path, context)
    interpreter.budget.allow_for(script)
    try:
        interpreter.follow(script, first_line, {})
        interpreter.follow_uncalled()
    except (UnreadableError, RecursionError) as error:
        refusal = error if isinstance(error, UnreadableError) else too_deep(0)
        refusal.line = refusal.line or interpreter.line
        context.add_unreadable(path, refusal)
    else:
        context.declared.topics += interpreter.topics.found
        context.declared.deletions += interpreter.topics.deleted


class _Interpreter:
    def __init__(self, path: str, context: ReadContext) -> None:
        self.topics = Topics(path)
        self.line = 1
        self._path = path
        self._context = context
        self.budget = Budget(MAX_SCRIPT_STEPS)
        self._functions: dict[str, tuple[Compound, Variables]] = {}
        self._called: set[str] = set()
        self._running: list[str] = []
        self._conditions = 0

    def follow(self, script: str, first_line: int, variables: Variables) -> None:
        if len(self._running) > MAX_NESTING:
            raise too_deep(first_line)
        self._running.append("")
        line_at = _aligned(script, self._context.lines(self._path), first_line)
        self._run(grouped(Lexer(script, line_at).commands()), variables)
        self._running.pop()

    def follow_uncalled(self) -> None:
        """Another script may call them, with arguments that are unknown."""
        for name, (_, variables) in list(self._functions.items())[::-1]:
            if name not in self._called:
                self._call(name, [MASK], variables)

    def _run(self, body: list[Command | Compound], variables: Variables) -> None:
        for step in body:
            self.budget.spend()
            if isinstance(step, Command):
                self._command(step, variables)
            elif step.keyword == "{" and step.heading:
                self._functions[step.heading[0].bare] = (step, variables)
            elif step.keyword == "{":
                self._run(step.body, variables)
            elif step.keyword == "for" and step.heading:
                self._loop(step, variables)
            else:
                self._maybe(step, variables)

    def _loop(self, loop: Compound, variables: Variables) -> None:
        items = [item.text for item in self._expanded(loop.heading[2:], variables)] if loop.heading[1:] else [MASK]
        for item in items:
            # Globs and braces are expanded by the shell.
            variables[loop.heading[0].bare] = [MASK if re.search(r"[*{]", item) else item]
            self._run(loop.body, variables)

    def _maybe(self, compound: Compound, variables: Variables) -> None:
        """What a condition or an open-ended loop sets is unknown after it."""
        self.budget.spend(len(variables) // 10)
        inner = dict(variables)
        self._conditions += 1
        self._run(compound.body, inner)
        self._conditions -= 1
        variables.update({name: [MASK] for name, value in inner.items() if variables.get(name) != value})

    def _command(self, command: Command, variables: Variables) -> None:
        self.line = command.words[0].line or self.line
        words = command.words
        while words and (words[0].bare in _DECLARERS or self._assign(words[0], command, variables)):
            words = (
                [word for word in words[1:] if not word.bare.startswith("-")]
                if words[0].bare in _DECLARERS
                else words[1:]
            )
        arguments = self._expanded(words, variables)
        for text, line in command.heredocs:
            self._heredoc(text, line, arguments, variables)
        if not arguments or arguments[0].text in _PRINTERS:
            return
        program, rest = arguments[0].text, [argument.text for argument in arguments[1:]]
        if program == "read" and command.input:
            variables.update(read_into(rest, expand(command.input, variables, split=False)[0].text, variables))
        elif program in ("read", "mapfile", "readarray", "unset", "getopts"):
            variables.update({name: [MASK] for name in rest})
        elif program == "shift" and variables.get("@", [MASK]) != [MASK]:
            variables["@"] = variables["@"][int(rest[0]) if rest and re.fullmatch(r"[0-9]", rest[0]) else 1 :]
        elif program in self._functions and program not in self._running:
            self._call(program, rest, variables)
        else:
            self._external(arguments, variables)

    def _external(self, arguments: list[Argument], variables: Variables) -> None:
        self.budget.spend(len(arguments))
        self.topics.apply(arguments, self._conditions > 0)
        for before, (text, line) in pairwise(arguments):
            if text.startswith(f"{CREATE_TOPICS}="):
                self._list(text.partition("=")[2], line, variables)
            elif len(text.split(None, 1)) > 1 and (
                re.fullmatch(r"-\w*c|eval|--command", before.text) or may_hold(text)
            ):
                self.follow(text, line, {})

    def _assign(self, word: Word, command: Command, variables: Variables) -> bool:
        first = word.parts[0] if word.parts else None
        assignment = _ASSIGNMENT.match(first.text) if first and first.kind == "text" and not first.quoted else None
        if assignment is None:
            return False
        name, index, appends = assignment.groups()
        if command.array is not None and word is command.words[-1]:
            items = [item.text for item in self._expanded(command.array, variables)]
            value = [*(variables.get(name, [MASK]) if appends else ()), *items]
            if pairs := [pair for item in value if (pair := _KEYED_ITEM.fullmatch(item))]:
                variables[f"!{name}"], value = [pair[1] for pair in pairs], [pair[2] for pair in pairs]
        else:
            text = expand(word, variables, split=False)[0].text[assignment.end() :]
            value = ["".join(variables.get(name, [MASK])[:1]) + text if appends else text]
        self.budget.spend(len(value) + len(value[0]) // 100 if value else 0)
        variables[name] = [MASK] if index or command.guarded else value
        if index or command.guarded:
            variables.pop(f"!{name}", None)
        if name == CREATE_TOPICS and value:
            self._list(value[0], word.line, variables)
        return True

    def _call(self, name: str, arguments: list[str], variables: Variables) -> None:
        self.budget.spend(len(variables) // 10)
        self._called.add(name)
        self._running.append(name)
        inner = {**variables, "@": arguments}
        self._run(self._functions[name][0].body, inner)
        self._running.pop()
        variables.update({key: [MASK] for key, value in variables.items() if key != "@" and inner[key] != value})

    def _heredoc(self, text: str, line: int, arguments: list[Argument], variables: Variables) -> None:
        self.budget.spend(len(text) // 10)
        if kubernetes.declares_topics(text):
            if f"<<{line}" not in self._called:  # once, though a loop comes by again
                self._called.add(f"<<{line}")
                read_documents(textwrap.dedent(text), self._path, [kubernetes], self._context, line, strict=False)
        elif may_hold(text) and any(argument.text.endswith(("sh", "kubectl", "docker")) for argument in arguments):
            self.follow(text.replace("\\$", "$"), line, dict(variables))

    def _list(self, text: str, line: int, variables: Variables) -> None:
        separator = "".join(variables.get(f"{CREATE_TOPICS}_SEPARATOR", []))
        self.budget.spend(len(text) // 4)
        if text != MASK:
            self.topics.found += listed_topics(text, separator, Location(self._path, line))

    def _expanded(self, words: list[Word], variables: Variables) -> list[Argument]:
        arguments = []
        for word in words:
            fields = expand(word, variables)
            self.budget.spend(1 + len(fields) + sum(len(field.text) for field in fields) // 20)
            arguments += fields
        return arguments


def _aligned(script: str, lines: list[str], first_line: int) -> Callable[[int], int]:
    """The file's line for each offset in a script. YAML's folding and the shell's quoting move line ends, not words."""
    offsets, numbers = [0], [first_line]
    index, column = first_line - 1, 0
    for token in _TOKEN.finditer(script):
        skipped = 0
        for candidate in range(index, len(lines)):
            found = lines[candidate].find(token[0], column if candidate == index else 0)
            if found >= 0:
                if candidate != index:
                    # The word starts after the space before its first letter.
                    offsets.append(
                        max(script.rfind(space, offsets[-1], token.start()) for space in " \t\n") + 1 or token.start()
                    )
                    numbers.append(candidate + 1)
                index, column = candidate, found + len(token[0])
                break
            skipped += bool(_TOKEN.search(lines[candidate]))
            if skipped > 2 or candidate > index + 50:
                break
    return lambda offset: numbers[bisect_right(offsets, offset) - 1]
