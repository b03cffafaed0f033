"""One line for each event on standard error, as logfmt or JSON, never with a traceback.

Pass fields as `log.info("poll finished", extra={"seconds": 0.2})`.
"""

import json
import logging
import re
import sys
import threading
import traceback
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from kafka_headroom.errors import UserError

REPEAT_SECONDS = 300
_MAX_REMEMBERED = 256
_OWN = "kafka_headroom"
# These log every retry as an error, and below WARNING they print whole login requests.
_NOISY_LIBRARIES = ("kafka", "boto3", "botocore", "urllib3")
_RECORD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}
_BARE_VALUE = re.compile(r"[\w./:@+,-]+", re.ASCII)


def configure_logging(level: str = "info", format: str = "logfmt") -> None:  # noqa: A002
    """`level` is debug, info, warning or error; `format` is logfmt or json. A second call replaces the first."""
    threshold = logging.getLevelNamesMapping()[level.upper()]
    handler = _StandardError(as_json=format == "json")
    handler.addFilter(_Repeats())
    root = logging.getLogger()
    root.handlers = [kept for kept in root.handlers if not isinstance(kept, _StandardError)] + [handler]
    root.setLevel(logging.ERROR)
    logging.getLogger(_OWN).setLevel(threshold)
    for name in _NOISY_LIBRARIES:
        logging.getLogger(name).setLevel(logging.WARNING if threshold == logging.DEBUG else logging.CRITICAL + 1)
    threading.excepthook = _log_thread_failure


def _log_thread_failure(failure: threading.ExceptHookArgs) -> None:
    logging.getLogger(_OWN).error("a background thread failed", exc_info=failure.exc_value)


class _StandardError(logging.Handler):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def emit(self, record: logging.LogRecord) -> None:
        fields = _fields(record)
        line = json.dumps(fields, default=str) if self._as_json else _logfmt(fields)
        try:
            sys.stderr.write(line + "\n")
            sys.stderr.flush()
        except (OSError, ValueError):
            pass  # Nobody is reading the log any more, which is no reason to stop serving.


def _fields(record: logging.LogRecord) -> dict[str, object]:
    moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
    fields: dict[str, object] = {
        "time": moment.replace("+00:00", "Z"),
        "level": record.levelname.lower(),
        "msg": _message(record),
    }
    if not record.name.startswith(_OWN):
        fields["logger"] = record.name
    fields |= {key: value for key, value in vars(record).items() if key not in _RECORD_FIELDS}
    if record.exc_info and (error := record.exc_info[1]):
        # Only our own errors are known to hold no secret.
        tell = isinstance(error, UserError) or logging.getLogger(_OWN).isEnabledFor(logging.DEBUG)
        fields["error"] = f"{type(error).__name__}: {error}" if tell else type(error).__name__
        if frames := traceback.extract_tb(error.__traceback__):
            fields["at"] = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}"
    return fields


def _message(record: logging.LogRecord) -> str:
    try:
        return record.getMessage()
    except (TypeError, ValueError):  # a library's arguments do not fit its own format
        return str(record.msg)


def _logfmt(fields: dict[str, object]) -> str:
    texts = {key: str(value) for key, value in fields.items()}
    return " ".join(f"{key}={text if _BARE_VALUE.fullmatch(text) else json.dumps(text)}" for key, text in texts.items())


@dataclass
class _Seen:
    shown_at: float
    hidden: int = 0


class _Repeats(logging.Filter):
    """Shows a warning or error once, then every five minutes with the number of times that it came back."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[str, _Seen] = {}
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        # Counts and timings differ from one repeat to the next; texts say what went wrong.
        key = repr([value for name, value in _fields(record).items() if name != "time" and isinstance(value, str)])
        with self._lock:
            seen = self._seen.pop(key, None)
            if seen and 0 <= record.created - seen.shown_at < REPEAT_SECONDS:
                seen.hidden += 1
                self._seen[key] = seen
                return False
            if seen and seen.hidden:
                record.repeated = seen.hidden
            self._seen[key] = _Seen(record.created)
            if len(self._seen) > _MAX_REMEMBERED:
                del self._seen[next(iter(self._seen))]
        return True
