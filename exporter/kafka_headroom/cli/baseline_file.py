"""Reading and writing the file of `--baseline` and `--write-baseline`."""

import os
from collections.abc import Sequence
from pathlib import Path

from kafka_headroom.audit.engine.suppression.baseline import Entry, baseline_text, parse_baseline
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.finding import Finding
from kafka_headroom.text.decoding import decode


def read_baseline(path: Path) -> list[Entry]:
    try:
        return parse_baseline(decode(path.read_bytes()))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}; --write-baseline FILE makes a baseline") from None
    except ValueError as error:
        raise UserError(f"{path}: {error}; restore it, or delete it and use --write-baseline") from None


def write_baseline(path: Path, findings: Sequence[Finding]) -> None:
    """Whole or not at all, and never over a file of another kind."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if target.exists() and not (target.is_file() and (not target.stat().st_size or _is_baseline(target))):
            raise UserError(f"{path} exists and is not a baseline of this version; delete it, or name another file")
        try:
            partial.write_text(baseline_text(findings), encoding="utf-8")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def _is_baseline(path: Path) -> bool:
    try:
        read_baseline(path)
    except UserError:
        return False
    return True
