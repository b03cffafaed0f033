"""How much a file may ask of the readers. All are far above real files."""

MAX_FILE_BYTES = 32 * 2**20
MAX_NESTING = 100
MAX_ALIASED_VALUES = 2_000_000  # in one YAML document, with every alias written out
MAX_LOOP_ITEMS = 100_000  # of one loop or generated list
MAX_STEPS = 3_000_000  # to evaluate one Terraform root module or one script
MAX_TEXT_LENGTH = 2**20  # of a string that is computed
MAX_DIGITS = 100


class UnreadableError(Exception):
    """A file about topics cannot be read. The message gives the cause and the fix."""

    def __init__(self, message: str, line: int = 1, path: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.path = path  # if it is not the file that is being read


def too_deep(line: int, path: str | None = None) -> UnreadableError:
    return UnreadableError(f"nesting is deeper than the limit of {MAX_NESTING} levels; flatten it", line, path)
