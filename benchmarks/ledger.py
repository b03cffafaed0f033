"""What a full ledger costs: its route, its page and the command. python -m benchmarks.ledger"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.server.static_files import PRIVATE
from kafka_headroom.store.in_memory import MAX_LOSSES
from kafka_headroom.store.store import SqliteStore
from lab.product import Server

MIB = 1 << 20


def fill(folder: Path) -> None:
    """One in five can be rewound, and ten grew in each poll."""
    now = time.time()
    with closing(SqliteStore(folder)) as store:
        rows = []
        for n in range(MAX_LOSSES):
            place = (f"{n * 2654435761 % 2**32:016x}", "lab", f"group-{n % 500}", f"topic-{n % 2000}", "id", n % 12)
            at, rewind = now - n // 10 * 30, None if n % 5 else n * 100
            rows.append(Loss(*place, n * 100, n * 100 + 50, Certainty.PROVEN, LossCause.TIME, rewind, at - 60, at))
        store.save("lab", rows, None)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", f"from benchmarks.ledger import *; fill(Path({folder!r}))"], check=True)
        print("| What | CPU seconds | Resident MiB |\n|---|---|---|")
        for flags in ((), ("--format", "json"), ("--limit", "100")):
            command = [sys.executable, "-m", "kafka_headroom", "losses", "--state-dir", folder, *flags]
            _, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            print(
                f"| `{' '.join(['losses', *flags])}` | {used.ru_utime + used.ru_stime:.2f} | {used.ru_maxrss >> 10} |"
            )
        with Server("serve", "--scenario", "order-status", "--state-dir", folder, "--interval", "1h") as server:
            process = psutil.Process(server.wait_until_ready().process.pid)
            print(f"| `serve`, idle | | {process.memory_info().rss / MIB:.0f} |")
            for path in ("/api/v1/losses", "/api/v1/losses?limit=100", f"{PRIVATE}/data/losses"):
                before = sum(process.cpu_times()[:2])
                assert server.request(path, headers={"Accept-Encoding": "gzip"})[0] == 200
                seconds = sum(process.cpu_times()[:2]) - before
                print(f"| `{path}` | {seconds:.2f} | {process.memory_info().rss / MIB:.0f} |")


if __name__ == "__main__":
    main()
