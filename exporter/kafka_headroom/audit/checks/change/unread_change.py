from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.model.audit.finding import Level, Unread


def _on_unread(file: Unread) -> Problems:
    yield Problem(f"The change to this file is not judged: {file.reason}.", subject=file.digest)


CHECK = Check(
    name="unread-change",
    level=Level.ERROR,
    what=(
        "A file that declares topics, or feeds one that does, has changed since the base in a way whose effect cannot "
        "be worked out. As an error it makes `audit` exit 2. Its approval holds a digest of the file before and after."
    ),
    why="The change may delete data, and a pass would tell its reviewer that it does not.",
    fix="Do what the message says, or review the change by hand and approve it.",
    bad="An argument of a remote Terraform module for topics changes.",
    good="That module stays as it is.",
    on_unread=_on_unread,
)
