import gc
import sys
from typing import Annotated

import typer

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.check import Needs
from kafka_headroom.audit.engine.suppression.baseline import without_baseline
from kafka_headroom.audit.sources.read import read_paths, read_revision
from kafka_headroom.cli import baseline_file, options
from kafka_headroom.cli.auditing import auditor, no_topic_error, require_one_cluster, selected
from kafka_headroom.cli.source import Polled, has_source, one_poll
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.audit.definition import Declared
from kafka_headroom.model.audit.finding import AuditResult
from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.report.audit.audit_report import AuditReport, place
from kafka_headroom.report.audit.formats import print_report
from kafka_headroom.report.terminal import progress
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import plural

_MOST_SAMPLES = 50  # each reads up to 10,000 records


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
    base: options.Base = None,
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

    Checks files, a cluster (-b), files against a Git revision (--base), or files against a cluster. PATH is a file, a
    folder, or - for standard input.
    """
    settings = options.read_settings(context)
    paths = paths or (["."] if settings.base else [])
    if not paths and not has_source(settings):
        raise UserError("nothing to audit; name files or folders, as in `audit .`, or a cluster with -b HOST:PORT")
    accepted = (
        baseline_file.read_baseline(settings.baseline) if settings.baseline and not settings.write_baseline else None
    )
    result, declared, problems = _audit_files(settings, paths) if paths else _audit_cluster(settings)
    if settings.write_baseline and not problems:
        baseline_file.write_baseline(settings.write_baseline, result.findings)
        print(f"Wrote {plural(len(result.findings), 'finding')} to {settings.write_baseline}.", file=sys.stderr)
    if accepted is not None:
        result = without_baseline(result, accepted)

    report = AuditReport(result, declared.texts, declared.files_skipped, settings.show_info, settings.fail_on)
    print_report(report, settings.format)
    sys.stdout.flush()
    if settings.base:
        _warn_if_behind(settings.base, paths[0], result)
    if problems and settings.write_baseline:
        problems.append(f"{settings.write_baseline} was not written, since it would be incomplete")
    for problem in problems:
        print("error:", printable(problem), file=sys.stderr)
    if problems:
        raise typer.Exit(2)
    if result.reaches(settings.fail_on) and not settings.write_baseline:
        raise typer.Exit(1)


def _audit_files(settings: Settings, paths: list[str]) -> tuple[AuditResult, Declared, list[str]]:
    """The result, what was read, and why the job is not done in full."""
    if not has_source(settings):
        gc.disable()  # all that this run builds lives until it ends, so collecting would only cost time
    with progress("Reading files"):
        found = read_paths(paths, settings.schema_mappings(), missing_ok=bool(settings.base))
        base = selected(_at_base(settings.base, settings, paths, found), settings) if settings.base else None
    declared = selected(found, settings)
    problems = [f"{place(entry.location)}: {entry.message}" for entry in declared.unreadable]
    if not (declared.topics or declared.planned or (base and base.topics) or problems or settings.allow_empty):
        problems.append(str(no_topic_error(paths, found, settings)))
    if not has_source(settings):
        return auditor(settings).files(declared, base), declared, problems

    require_one_cluster(declared, settings)
    try:
        with one_poll(settings) as polled:
            polled.step("Comparing the files with the cluster")
            live = _live(settings, polled)
            result = auditor(settings).files(declared, base, live)
    except ClusterError as error:
        return auditor(settings).files_without_their_cluster(declared, base), declared, [*problems, str(error)]
    names = {topic.name for topic in declared.topics}
    return result, declared, problems + _hidden([t.name for t in live.topics if t.config is None and t.name in names])


def _at_base(revision: str, settings: Settings, paths: list[str], now: Declared) -> Declared:
    if "-" in paths:
        raise UserError("standard input has no history to compare with; leave out --base, or name the files")
    base = read_revision(revision, paths, settings.schema_mappings())
    if absent := [path for path in now.missing if path in base.missing]:
        raise UserError(f"{absent[0]}: no such file or folder, here or at {revision}")
    return base


def _warn_if_behind(revision: str, path: str, result: AuditResult) -> None:
    from kafka_headroom.audit.sources.files.git import has_moved_on

    if any(CHECKS[finding.check].needs is Needs.CHANGE for finding in result.findings) and has_moved_on(revision, path):
        note = (
            f"{revision} has commits that this branch lacks, and what they changed looks undone here; merge it first,"
            f' or give --base "$(git merge-base {revision} HEAD)"'
        )
        print("warning:", printable(note), file=sys.stderr)


def _audit_cluster(settings: Settings) -> tuple[AuditResult, Declared, list[str]]:
    with one_poll(settings) as polled:
        polled.step("Checking topics")
        live = _live(settings, polled)
        result = auditor(settings).live(live)
    problems = _hidden([topic.name for topic in live.topics if topic.config is None])
    if not (live.topics or settings.allow_empty):
        problems.append("the cluster shows no topic; check --topics and the Describe right, or pass --allow-empty")
    return result, Declared(), problems


def _live(settings: Settings, polled: Polled) -> LiveCluster:
    from kafka_headroom.audit.live.second_look import with_second_look

    live, logs = polled.live(_MOST_SAMPLES), polled.snapshot.logs
    return with_second_look(polled.cluster, logs.topology, live) if logs and settings.bootstrap else live


def _hidden(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"the cluster does not show the settings of {plural(len(names), 'topic')}, such as {names[0]}; grant"
        " DescribeConfigs (`doctor` tells how), or leave them out with --exclude-topics"
    ]
