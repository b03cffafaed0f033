"""Making arbitrary names safe to print."""


def printable(text: str) -> str:
    """Control, invisible and direction-changing characters as escapes, so that a name cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
