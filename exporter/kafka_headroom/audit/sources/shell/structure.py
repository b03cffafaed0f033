"""Simple commands grouped into a script's loops, conditions and functions."""

from dataclasses import dataclass, field, replace

from kafka_headroom.audit.sources.limits import MAX_NESTING, too_deep
from kafka_headroom.audit.sources.shell.lexer import Command, Word

_CLOSERS = {"for": "done", "while": "done", "until": "done", "select": "done", "if": "fi", "case": "esac", "{": "}"}
_FILLERS = ("do", "then", "!", "time")


@dataclass
class Compound:
    keyword: str
    heading: list[Word] = field(default_factory=list)  # what follows `for`, or a function's name
    body: list["Command | Compound"] = field(default_factory=list)


def grouped(commands: list[Command]) -> list[Command | Compound]:
    """Groups the commands. A block left open ends with the script, since a Makefile or template is not quite shell."""
    stack = [Compound("")]
    function_name: list[Word] = []
    for command in commands:
        start = 0
        while start < len(command.words):
            word = command.words[start].bare
            if word == "function":
                function_name = command.words[start + 1 : start + 2]
                start += 1
            elif word in _CLOSERS:
                if len(stack) > MAX_NESTING:
                    raise too_deep(command.words[start].line)
                compound = Compound(word, function_name if word == "{" else [])
                stack[-1].body.append(compound)
                stack.append(compound)
                function_name = []
                if word in ("for", "select", "case"):
                    compound.heading, start = command.words[start + 1 :], len(command.words)
            elif word in ("else", "elif") and stack[-1].keyword == "if":
                stack[-1] = Compound("if")
                stack[-2].body.append(stack[-1])
            elif word == _CLOSERS.get(stack[-1].keyword):
                stack.pop()
            elif word not in _FILLERS:
                stack[-1].body.append(replace(command, words=command.words[start:]))
                break
            start += 1
    return stack[0].body
