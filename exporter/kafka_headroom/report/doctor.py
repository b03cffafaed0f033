"""`doctor`'s steps as a table and as JSON."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from kafka_headroom.model.diagnosis import Diagnosis, Outcome, Step
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.text.printable import printable

_STYLES = {
    Outcome.OK: "green",
    Outcome.WARNING: "yellow",
    Outcome.MISSING: "bold red",
    Outcome.FAILED: "bold red",
    Outcome.UNKNOWN: "dim",
}
_ABOUT_AN_ADDRESS = ("name", "connection", "tls", "protocol", "login")


def doctor_json(diagnosis: Diagnosis) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "cluster_id": diagnosis.cluster_id,
        "principal": diagnosis.principal,
        "steps": [
            {
                "step": step.name,
                "outcome": step.outcome.value,
                "address": step.address,
                "message": step.message,
                "without": step.without,
                "fix": step.fix,
            }
            for step in diagnosis.steps
        ],
    }


def print_diagnosis(diagnosis: Diagnosis, out: Console) -> None:
    if diagnosis.cluster_id is not None:
        out.print(printable(f"Cluster {diagnosis.cluster_id}, as {diagnosis.principal}") + "\n")
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for step in diagnosis.steps:
        table.add_row(Text(step.outcome.value, _STYLES[step.outcome]), step.name, _details(step))
    for line in out.render_lines(table, pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        out.print(text)
    # Below the table and never wrapped, so that they can be pasted.
    for heading, optional in (("Grant for the main job:", False), ("Optional, for more detail:", True)):
        fixes = (step.fix for step in diagnosis.steps if (step.outcome is Outcome.WARNING) == optional)
        if commands := dict.fromkeys(fix for fix in fixes if fix and _is_command(fix)):
            out.print(f"\n{heading}")
            for command in commands:
                out.print(f"  {printable(command)}", soft_wrap=True)
    out.print(f"\n{_verdict(diagnosis)}")


def _details(step: Step) -> Text:
    where = f"{step.address}: " if step.name in _ABOUT_AN_ADDRESS else ""
    text = Text(printable(where + step.message))
    if step.without:
        text.append(f"\nCosts: {step.without}", "dim")
    if step.fix and not _is_command(step.fix):
        text.append(f"\nFix: {printable(step.fix)}")
    return text


def _is_command(fix: str) -> bool:
    return fix.startswith("kafka-acls ")


def _verdict(diagnosis: Diagnosis) -> str:
    if diagnosis.has(Outcome.FAILED):
        return "The cluster, or a part of it, cannot be watched until what failed is fixed."
    if diagnosis.has(Outcome.MISSING):
        return "The main job lacks a right."
    if diagnosis.has(Outcome.WARNING):
        return "The main job works. Fixing the warnings adds detail or safety."
    return "Everything that could be tried works." if diagnosis.has(Outcome.UNKNOWN) else "Everything works."
