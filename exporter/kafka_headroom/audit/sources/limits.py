"""Limits on a file's size, nesting and evaluation. All are far above what real files need."""

MAX_FILE_BYTES = 32 * 2**20
MAX_VARIANTS = 50  # of one chart or root module, with files that nobody named
MAX_NESTING = 100
MAX_ALIASED_VALUES = 2_000_000  # in one YAML document, with every alias written out
MAX_LOOP_ITEMS = 100_000  # of one loop or generated list
MAX_TERRAFORM_STEPS = 1_000_000  # for one root module
MAX_SCRIPT_STEPS = 100_000
STEPS_PER_CHARACTER = 4  # on top of those, so that a large file is not taken for a runaway loop
MAX_TEXT_LENGTH = 2**20  # of a string that is computed
MAX_DIGITS = 100


class UnreadableError(Exception):
    """A file about topics cannot be read. The message gives the cause and the fix."""

    def __init__(self, message: str, line: int = 1, path: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line  # 0 until the caller, who knows it, fills it in
        self.path = path  # if it is not the file that is being read


def too_deep(line: int, path: str | None = None) -> UnreadableError:
    return UnreadableError(f"nesting is deeper than the limit of {MAX_NESTING} levels; flatten it", line, path)


def too_many_items() -> UnreadableError:
    return UnreadableError(f"a loop or list expands past the limit of {MAX_LOOP_ITEMS:,} items; split it", 0)


def too_long() -> UnreadableError:
    return UnreadableError(f"a string grows past the limit of {MAX_TEXT_LENGTH:,} characters; shorten it", 0)


class Budget:
    """Counts work, since loops inside loops can stay under every other limit."""

    def __init__(self, steps: int) -> None:
        self._limit = steps
        self._spent = 0
        self._allowed_for: set[str] = set()

    @property
    def is_spent(self) -> bool:
        return self._spent > self._limit

    def allow_for(self, text: str) -> None:
        if text not in self._allowed_for:
            self._allowed_for.add(text)
            self._limit += STEPS_PER_CHARACTER * len(text)

    def spend(self, steps: int = 1) -> None:
        self._spent += steps
        if self._spent > self._limit:
            raise UnreadableError(f"evaluation takes more than the limit of {self._limit:,} steps; nest fewer loops", 0)
