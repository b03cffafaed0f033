import json
import logging
import threading

import pytest

from kafka_headroom.cli.logs import REPEAT_SECONDS, configure_logging

log = logging.getLogger("kafka_headroom.test")


@pytest.fixture
def lines(capsys, monkeypatch):
    loggers = [logging.getLogger(name) for name in ("", "kafka_headroom", "kafka", "boto3", "botocore", "urllib3")]
    levels = [logger.level for logger in loggers]
    monkeypatch.setattr(loggers[0], "handlers", [])
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    yield lambda: capsys.readouterr().err.splitlines()
    for logger, level in zip(loggers, levels, strict=True):
        logger.setLevel(level)


def test_any_name_stays_on_one_line(lines):
    configure_logging("info", "logfmt")
    log.debug("hidden")
    log.info("saw a group", extra={"group": 'a\n\x1b[2J"b"', "count": 3})
    (line,) = lines()
    assert line.split(" ", 1)[1] == r'level=info msg="saw a group" group="a\n\u001b[2J\"b\"" count=3'


def test_a_failing_thread_is_one_line_without_a_traceback(lines):
    configure_logging("info", "json")
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    (event,) = map(json.loads, lines())
    assert (event["level"], event["error"]) == ("error", "ZeroDivisionError")
    assert event["at"].startswith("test_logs.py:")


@pytest.mark.parametrize(("level", "shown"), [("info", False), ("debug", True)])
def test_the_text_of_an_unexpected_error_may_be_a_secret(lines, level, shown):
    configure_logging(level, "json")
    log.error("failed", exc_info=ValueError("hunter2"))
    assert ("hunter2" in lines()[0]) is shown


def test_repeats_are_counted_and_other_errors_still_shown(lines):
    def warn(second, error):
        fields = {"name": log.name, "levelno": logging.WARNING, "msg": "poll failed", "error": error}
        log.handle(logging.makeLogRecord({**fields, "created": second, "seconds": second / 7}))

    configure_logging("info", "json")
    for second in range(0, REPEAT_SECONDS + 1, 30):
        warn(second, "refused")
    warn(REPEAT_SECONDS + 1, "timed out")
    events = [(event["error"], event.get("repeated")) for event in map(json.loads, lines())]
    assert events == [("refused", None), ("refused", 9), ("timed out", None)]


def test_libraries_never_print_their_requests(lines):
    configure_logging("debug", "logfmt")
    for name in ("kafka.protocol", "botocore.auth", "urllib3.connectionpool", "anything"):
        logging.getLogger(name).info("password=hunter2")
    assert lines() == []
