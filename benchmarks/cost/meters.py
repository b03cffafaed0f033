"""CPU time and memory of another process, from Linux."""

import re
import time
from contextlib import suppress
from pathlib import Path

# These run when they please, whoever is asking: the JIT compilers, and the checkpoints of the logs.
_HOUSEKEEPING = ("C1 Compiler", "C2 Compiler", "Sweeper", "kafka-scheduler")


def cpu_seconds(pid: int) -> float:
    """Of all threads, ended ones too. The clock's id is the one that clock_getcpuclockid(3) gives."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_bytes(pid: int) -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(kibibytes)


def serving_seconds(broker_pid: int) -> float:
    """CPU time of the threads that clients keep busy: network, handlers, coordinators and the garbage collector."""
    nanoseconds = 0
    for thread in Path(f"/proc/{broker_pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            if not (thread / "comm").read_text().startswith(_HOUSEKEEPING):
                nanoseconds += int((thread / "schedstat").read_text().split()[0])
    return nanoseconds / 1e9
