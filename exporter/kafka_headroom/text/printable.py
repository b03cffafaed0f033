"""Making arbitrary names safe to print."""

import shlex

_PLAIN_IN_SHELL = frozenset(range(0x20, 0x7F)) - frozenset(b"'\\!")


def printable(text: str) -> str:
    """Control, invisible and direction-changing characters as escapes, so that a name cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def shell_word(text: str) -> str:
    """One argument that is safe to print and to paste. Unprintable text needs $'...', as in bash and zsh."""
    if text.isprintable():
        return shlex.quote(text)
    data = text.encode(errors="surrogatepass")
    return "$'" + "".join(chr(b) if b in _PLAIN_IN_SHELL else f"\\x{b:02x}" for b in data) + "'"
