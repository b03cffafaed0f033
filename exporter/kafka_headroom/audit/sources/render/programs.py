"""Running a renderer on a copy of its files, with no plugins, no cluster and a time limit."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES
from kafka_headroom.text.decoding import decode

TIME_LIMIT_SECONDS = 30
_FOREIGN = ("HELM_", "KUBE", "KUSTOMIZE_", "GIT_")
# A renderer's own words may quote a secret, so only the place is taken from them.
_PLACE = re.compile(r"templates/[\w./-]+(?::\d+)?")


class RenderError(Exception):
    """The message completes a sentence that begins with the program's name."""


def output_of(command: Sequence[str], files: Mapping[str, bytes], outputs: dict[bytes, str]) -> str:
    """`files` are all that the program can see, by relative path. `outputs` keeps results for the other side."""
    key = sha256(repr((command, [(name, sha256(files[name]).digest()) for name in sorted(files)])).encode()).digest()
    if key not in outputs:
        with tempfile.TemporaryDirectory(prefix="kafka-headroom-") as scratch:
            try:
                outputs[key] = _run(command, files, Path(scratch))
            except subprocess.TimeoutExpired:
                raise RenderError(f"takes over {TIME_LIMIT_SECONDS}s") from None
            except OSError as error:
                raise RenderError(f"cannot be run ({error.strerror})") from None
    return outputs[key]


def _run(command: Sequence[str], files: Mapping[str, bytes], scratch: Path) -> str:
    for name, data in files.items():
        (path := scratch / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
    homes = ("HELM_PLUGINS", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUSTOMIZE_PLUGIN_HOME")
    environment |= dict.fromkeys(homes, str(scratch / "empty")) | {"KUBECONFIG": os.devnull, "GIT_ALLOW_PROTOCOL": ""}
    with (scratch / "output").open("w+b") as output:
        done = subprocess.run(
            command,
            cwd=scratch / "files",
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
        output.seek(0)
        data = output.read(MAX_FILE_BYTES + 1)
    if done.returncode:
        place = _PLACE.search(decode(done.stderr))
        raise RenderError("fails" + (f" at {place[0]}" if place else ""))
    if len(data) > MAX_FILE_BYTES:
        raise RenderError("prints too much")
    return decode(data)
