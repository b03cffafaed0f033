"""Setting up the interpreter for a long life of short polls and many scrapes."""

import ctypes
import gc
import importlib.util
import sys
from contextlib import suppress

_M_ARENA_MAX = -8  # from glibc's malloc.h
_SWITCH_SECONDS = 0.0002


def defer_package(name: str) -> None:
    """Lets a package's modules be imported alone. Its `__init__` still runs, when one of its own names is asked for."""
    if name in sys.modules or not (spec := importlib.util.find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = importlib.util.module_from_spec(spec)

    def initialise(attribute: str) -> object:
        if attribute.startswith("__"):  # asked by code that inspects every module
            raise AttributeError(attribute)
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = initialise


def tune_for_serving() -> None:
    """Call it after the imports, and before any thread starts."""
    # glibc gives each thread a heap of its own, which keeps what was freed in it. Only one of ours runs at a time.
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # A scrape needs the interpreter several times, and by default would wait 5 ms behind the poll for each.
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.collect()
    gc.freeze()  # modules live for ever, so no later collection need walk them
