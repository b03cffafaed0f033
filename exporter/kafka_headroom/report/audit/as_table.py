"""Findings for people: the line, what is wrong with it, why that hurts and the fix."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.model.audit.finding import Finding, Level
from kafka_headroom.report.audit.audit_report import AuditReport, approval, by_reason, fix_words, grouped, place, prose
from kafka_headroom.text.printable import printable

Line = Sequence[tuple[str, str]]  # pieces of text with their styles

_STYLES = {Level.ERROR: "bold red", Level.WARNING: "bold yellow", Level.INFO: "bold cyan"}
_REPEATS_ON_A_TERMINAL = 5
_WIDEST_PROSE = 110
_WIDEST_SOURCE = 160
_SAYS_NOTHING = re.compile(r"[-{ ]*(?:apiVersion: \S+)?")  # how a resource begins
_BEFORE_A_KEY = re.compile(r'(?<=,) (?=\w+: ")')
_CREDENTIAL = re.compile(r"(?:password|secret|token|jaas)[\w.-]{0,40}[\"']?\s*[=:]|://[^\s/]*@", re.IGNORECASE)


def print_audit(out: Console, report: AuditReport) -> None:
    print_findings(out, report.listed, report.texts)
    for reason, paths in by_reason(report.unread).items():
        shown = paths[:_REPEATS_ON_A_TERMINAL] if out.is_terminal else paths
        more = [[(f"  and {len(paths) - len(shown):,} more", "")]] if len(shown) < len(paths) else []
        files = [[("  ", ""), (path, "underline")] for path in shown]
        _print(
            out,
            [
                [("not judged", "bold")],
                *files,
                *more,
                *_wrapped(out, "    ", f"{reason[0].upper()}{reason[1:]}.", "dim"),
                [],
            ],
        )
    worst = min((finding.level for finding in report.listed), key=lambda level: level.rank, default=None)
    clean = "bold" if report.result.unread or not report.result.topics else "bold green"
    _print(out, [[(report.tally(), _STYLES[worst] if worst else clean)]])
    _print(out, [line for text in report.coverage() for line in _wrapped(out, "", text, "dim")])


def print_findings(
    out: Console, findings: Sequence[Finding], texts: Mapping[str, str] | None = None, *, approvals: bool = True
) -> None:
    """Repeats are grouped, and each group ends with an empty line. `texts` has the files that they point into."""
    lines_of = cache(lambda path: (texts or {}).get(path, "").split("\n"))
    lines: list[Line] = []
    explained = set()
    for group in grouped(findings):
        first = group[0]
        count = f" ({len(group):,})" if len(group) > 1 else ""
        lines.append([(first.level.value, _STYLES[first.level]), (f" {first.check}", "bold"), (count, "dim")])
        shown = group[:_REPEATS_ON_A_TERMINAL] if out.is_terminal and len(group) > _REPEATS_ON_A_TERMINAL + 1 else group
        for finding in shown:
            lines += _finding(out, finding, lines_of(finding.location.path) if finding.location else [], approvals)
        if len(shown) < len(group):
            lines.append([(f"  and {len(group) - len(shown):,} more; to see all, pipe this or use --format json", "")])
        if first.check not in explained:
            lines += _wrapped(out, "  Why: ", prose(CHECKS[first.check].why), "dim")
        explained.add(first.check)
        lines += [*_wrapped(out, "  Fix: ", fix_words(first), "green"), []]
    _print(out, lines)


def _finding(out: Console, finding: Finding, source: Sequence[str], approvals: bool) -> Iterator[Line]:
    cluster = f"on {finding.cluster}" if finding.cluster else None
    parts = (place(finding.location), "underline"), (finding.label, "bold"), (cluster, "dim"), (finding.owner, "dim")
    if heading := [piece for text, style in parts if text for piece in (("  ", ""), (text, style))]:
        yield heading
    # A removed topic's line may be the base's; today something else may stand there.
    check = CHECKS[finding.check]
    number = finding.location.line if finding.location and not (check.on_removal or check.on_unread) else 0
    text = source[number - 1].strip() if 0 < number <= len(source) else ""
    text = text[:_WIDEST_SOURCE].expandtabs(1) + "…" * (len(text) > _WIDEST_SOURCE)
    if not (_SAYS_NOTHING.fullmatch(text) or _CREDENTIAL.search(text)):
        yield [(f"    {number} | ", "dim"), (text, "")]
    yield from _wrapped(out, "    ", finding.message, "")
    if approvals and (entry := approval(finding)):
        yield [("    If it is meant, add this to `approve` in the settings file, with a reason:", "dim")]
        yield from ([(line, "dim")] for line in _entry_lines(out, entry))


def _entry_lines(out: Console, entry: str) -> list[str]:
    """Broken only between its keys, so that what is copied from a terminal is still YAML."""
    first, *fields = _BEFORE_A_KEY.split(entry) if out.is_terminal else [entry]
    lines = [f"      - {first}"]
    for field in fields:
        if len(lines[-1]) + len(field) < out.width:
            lines[-1] += f" {field}"
        else:
            lines.append(f"         {field}")
    return lines


def _wrapped(out: Console, lead: str, text: str, style: str) -> list[Line]:
    text = printable(text)
    width = max(20, min(out.width, _WIDEST_PROSE) - len(lead))
    parts = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False) if out.is_terminal else [text]
    return [[((" " * len(lead) if index else lead) + part, style)] for index, part in enumerate(parts)]


def _print(out: Console, lines: Sequence[Line]) -> None:
    if not out.is_terminal:
        out.file.write("".join("".join(printable(text) for text, _ in line) + "\n" for line in lines))
        return
    segments = []
    for line in lines:
        segments += [*(Segment(printable(text), Style.parse(style)) for text, style in line), Segment("\n")]
    out.print(Segments(segments), crop=False)
