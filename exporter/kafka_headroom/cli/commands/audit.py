import atexit
import gc
import sys
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.suppression.baseline import Entry, without_baseline
from kafka_headroom.cli import baseline_file, options
from kafka_headroom.cli.audit_files import Sides, read_sides
from kafka_headroom.cli.audit_switches import fails, with_hidden_changes
from kafka_headroom.cli.auditing import auditor, no_topic_error, require_one_cluster, selected
from kafka_headroom.cli.live_audit import audit_live
from kafka_headroom.cli.source import has_source
from kafka_headroom.config.clusters import the_one_cluster, without_clusters
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.audit.definition import Declared
from kafka_headroom.model.audit.finding import AuditResult, Level
from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.report.audit.audit_report import AuditReport, approval, place
from kafka_headroom.report.audit.formats import print_report
from kafka_headroom.report.terminal import progress
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import plural


def command(
    context: typer.Context,
    paths: Annotated[list[str] | None, options.argument("PATH")] = None,
    bootstrap: options.Bootstrap = None,
    scenario: options.Scenario = None,
    client_config: options.ClientConfig = None,
    timeout: options.Timeout = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    at: options.At = None,
    url: options.Url = None,
    base: options.Base = None,
    before: options.Before = None,
    values: options.Values = None,
    var_file: options.VarFile = None,
    new_only: options.NewOnly = None,
    baseline: options.Baseline = None,
    write_baseline: options.WriteBaseline = None,
    cluster: options.Cluster = None,
    show_info: options.ShowInfo = None,
    allow_empty: options.AllowEmpty = None,
    format: options.AuditFormat = "table",
    fail_on: options.FailOnLevel = "error",
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Check topic settings, and changes to them, for what will hurt.

    Checks files, a cluster (-b), files against an earlier state (--base, --before), or files against a cluster. PATH
    is a file, a folder, or - for standard input.
    """
    settings = options.settings_of(context)
    if settings.clusters and settings.cluster is None:  # files alone are judged for all of them
        settings = without_clusters(settings) if paths or settings.base else the_one_cluster(settings)
    if has_source(settings) or settings.log_level == "debug":  # files alone log nothing, and the log is slow to load
        from kafka_headroom.cli.logs import configure_logging

        configure_logging(settings.log_level, settings.log_format)
    paths = paths or (["."] if settings.base else [])
    if not paths and not has_source(settings):
        raise UserError("nothing to audit; name files or folders, as in `audit .`, or a cluster with -b HOST:PORT")
    accepted = (
        baseline_file.read_baseline(settings.baseline) if settings.baseline and not settings.write_baseline else []
    )
    if paths:
        if not has_source(settings):
            gc.disable()  # all that this run builds lives until it ends, so collecting would only cost time
            atexit.register(gc.freeze)  # and so would the collection at exit
        with progress("Reading files"):
            sides = read_sides(paths, settings, accepted, lambda path: options.settings_of(context, config=path))
        result, declared, problems = _audit_files(sides, paths)
    else:
        sides = Sides(Declared(), None, settings, accepted)
        result, declared, problems = _audit_cluster(settings)
    if settings.write_baseline and not problems:
        baseline_file.write_baseline(settings.write_baseline, result.findings)
        print(f"Wrote {plural(len(result.findings), 'finding')} to {settings.write_baseline}.", file=sys.stderr)
    if sides.accepted:
        result = without_baseline(result, sides.accepted)

    report = AuditReport(result, declared.texts, declared.files_skipped, settings.show_info, settings.fail_on)
    print_report(report, settings.format)
    sys.stdout.flush()
    for warning in _warnings(sides, result) if paths else ():
        print("warning:", printable(warning), file=sys.stderr)
    if problems and settings.write_baseline:
        problems.append(f"{settings.write_baseline} was not written, since it would be incomplete")
    for problem in problems:
        print("error:", printable(problem), file=sys.stderr)
    if problems:
        raise typer.Exit(2)
    if fails(result, settings, sides.unswitched.settings if sides.unswitched else None):
        raise typer.Exit(1)


def _audit_files(sides: Sides, paths: list[str]) -> tuple[AuditResult, Declared, list[str]]:
    """The result, what was read, and why the job is not done in full."""
    settings, found = sides.settings, sides.declared
    declared, base = selected(found, settings), sides.base and selected(sides.base, settings)
    broken = [
        entry
        for entry in declared.unreadable
        if base is None or entry.location.path in declared.changed or entry not in base.unreadable
    ]
    problems = [f"{place(entry.location)}: {entry.message}" for entry in broken]
    live = None
    if has_source(settings):
        require_one_cluster(declared, settings)
        try:
            compare = partial(auditor(settings).files, declared, base)
            result, live = audit_live(settings, "Comparing the files with the cluster", compare)
        except ClusterError as error:
            result = auditor(settings).files_without_their_cluster(declared, base)
            problems.append(str(error))
    else:
        result = auditor(settings).files(declared, base)
    if base and settings.new_only:
        result = without_baseline(result, [*map(Entry.of, auditor(settings).files(base).findings)])
    if sides.unswitched:
        result = with_hidden_changes(result, _audit_alone(sides.unswitched))

    compared = base and (base.topics or result.unread or result.findings)
    if not (declared.topics or declared.has_plan or compared or problems or settings.allow_empty):
        problems.append(str(no_topic_error(paths, found, settings)))
    if live:
        names = {topic.name for topic in declared.topics}
        problems += _hidden([topic.name for topic in live.topics if topic.config is None and topic.name in names])
        problems += _unjudged_cuts(result, live)
    for finding in result.findings:
        if CHECKS[finding.check].on_unread and finding.level is Level.ERROR:
            # The table has said all this just above.
            more = f"{finding.message} To accept it, add this to `approve`, with a reason: {approval(finding)}"
            problems.append(
                f"{place(finding.location)}: {'the change is not judged' if settings.format == 'table' else more}"
            )
    return replace(result, unreadable=broken), declared, problems


def _audit_alone(sides: Sides) -> AuditResult:
    settings = sides.settings
    return auditor(settings).files(selected(sides.declared, settings), sides.base and selected(sides.base, settings))


def _warnings(sides: Sides, result: AuditResult) -> list[str]:
    open_findings = {(finding.check, finding.label, finding.subject) for finding in result.findings}
    warnings = sides.warnings + [
        f"the approval of {each.check} on {each.topic} is spent, as its change has landed; give a new reason"
        for each in sides.spent
        if (each.check, each.topic, each.change) in open_findings
    ]
    if sides.settings.new_only and sides.base is None:
        warnings.append("--new-only leaves nothing out without --base or --before")
    return warnings


def _audit_cluster(settings: Settings) -> tuple[AuditResult, Declared, list[str]]:
    result, live = audit_live(settings, "Checking topics", auditor(settings).live)
    problems = _hidden([topic.name for topic in live.topics if topic.config is None])
    if not (live.topics or settings.allow_empty):
        problems.append("the cluster shows no topic; check --topics and the Describe right, or pass --allow-empty")
    return result, Declared(), problems


def _unjudged_cuts(result: AuditResult, live: LiveCluster) -> list[str]:
    """A cut is a warning while no reader that is seen would lose records. One that is not seen might."""
    cuts = [each for each in result.findings if each.check == "retention-reduced" and each.level is Level.WARNING]
    if not (cuts and live.hidden_groups):
        return []
    return [f"whether the cut of {cuts[0].topic} deletes unread records is not known: {'; '.join(live.hidden_groups)}"]


def _hidden(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"the cluster does not show the settings of {plural(len(names), 'topic')}, such as {names[0]}; grant"
        " DescribeConfigs (`doctor` tells how), or leave them out with --exclude-topics"
    ]
