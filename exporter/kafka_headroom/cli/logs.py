"""One line for each event on standard error, as logfmt or JSON, never with a traceback.

Modules log through the standard library, as in `log.info("poll finished", extra={"seconds": 0.2})`, and structlog's
processors turn each record into a line.
"""

import json
import logging
import re
import sys
import threading
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from structlog import DropEvent
from structlog.contextvars import merge_contextvars
from structlog.processors import JSONRenderer
from structlog.stdlib import ExtraAdder, ProcessorFormatter
from structlog.typing import EventDict, Processor

from kafka_headroom.errors import UserError

REPEAT_SECONDS = 300
_MAX_REMEMBERED = 256
_OWN = "kafka_headroom"
# These log every retry as an error, and below WARNING they print whole login requests.
_NOISY_LIBRARIES = ("kafka", "boto3", "botocore", "urllib3")
_BARE_VALUE = re.compile(r"[\w./:@+,-]+", re.ASCII)


def configure_logging(level: str = "info", format: str = "logfmt") -> None:  # noqa: A002
    """`level` is debug, info, warning or error; `format` is logfmt or json. A second call replaces the first."""
    threshold = logging.getLevelNamesMapping()[level.upper()]
    render: Processor = JSONRenderer(default=str) if format == "json" else _logfmt
    steps: list[Processor] = [merge_contextvars, ExtraAdder(), _standard_fields, _describe_error, _RepeatLimit()]
    handler = _StandardError()
    handler.setFormatter(ProcessorFormatter(processors=[*steps, ProcessorFormatter.remove_processors_meta, render]))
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
    def emit(self, record: logging.LogRecord) -> None:
        try:
            record.getMessage()
        except (TypeError, ValueError):  # a library's arguments do not fit its own format
            record.args = ()
        with suppress(DropEvent, OSError, ValueError):  # a log that nobody reads any more must not stop the server
            sys.stderr.write(self.format(record) + "\n")
            sys.stderr.flush()


def _standard_fields(_logger: object, level: str, event: EventDict) -> EventDict:
    record = event["_record"]
    time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    source = {} if record.name.startswith(_OWN) else {"logger": record.name}
    rest = {key: value for key, value in event.items() if key not in ("event", "message", "asctime", "stack_info")}
    return {"time": time, "level": level, "msg": event["event"], **source, **rest}


def _describe_error(_logger: object, _level: str, event: EventDict) -> EventDict:
    """Replace an exception by its type and place. Only our own errors are known to hold no secret."""
    _, error, trace = event.pop("exc_info", (None, None, None))
    if error:
        tell = isinstance(error, UserError) or logging.getLogger(_OWN).isEnabledFor(logging.DEBUG)
        event["error"] = f"{type(error).__name__}: {error}" if tell else type(error).__name__
        if frames := traceback.extract_tb(trace):
            event["at"] = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}"
    return event


class _RepeatLimit:
    """Shows a warning or error once, then every five minutes with the number of times that it came back."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[float, int]] = {}  # when it was shown, and how often it was dropped since

    def __call__(self, _logger: object, _level: str, event: EventDict) -> EventDict:
        record = event["_record"]
        if record.levelno < logging.WARNING:
            return event
        # Counts and timings differ from one repeat to the next; texts say what went wrong.
        key = repr([value for name, value in event.items() if name != "time" and isinstance(value, str)])
        shown_at, dropped = self._seen.pop(key, (float("-inf"), 0))
        if 0 <= record.created - shown_at < REPEAT_SECONDS:
            self._seen[key] = shown_at, dropped + 1
            raise DropEvent
        self._seen[key] = record.created, 0
        if len(self._seen) > _MAX_REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return {**event, "repeated": dropped} if dropped else event


def _logfmt(_logger: object, _level: str, event: EventDict) -> str:
    """structlog's LogfmtRenderer would let a terminal's escape codes through in a group's name."""
    texts = {key: str(value) for key, value in event.items()}
    return " ".join(f"{key}={text if _BARE_VALUE.fullmatch(text) else json.dumps(text)}" for key, text in texts.items())
