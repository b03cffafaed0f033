"""docs/checks.md, made from the checks: `python -m kafka_headroom.report.audit.checks_page > docs/checks.md`."""

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.check import Check

_INTRODUCTION = """\
<!-- Generated: python -m kafka_headroom.report.audit.checks_page > docs/checks.md -->
# Checks

`audit` and `serve` run these checks. [The audit in CI](ci.md) shows how to choose them, change their levels and ignore
a finding.

| Level | Means |
|---|---|
| error | The broker refuses it, or data is or will be lost. It fails `audit`. |
| warning | It will probably hurt. |
| info | Often intended. It is counted, and listed with `--show-info` and in JSON. |

| Needs | Runs on |
|---|---|
| file | A definition alone, and every live topic. |
| live | A cluster. |
| change | Files against `--base` or a cluster, a Terraform plan, and changes that `serve` sees. |

## Values that a file does not set

The first of these applies, and a finding says which:

1. What the live broker would give without the topic's override.
2. The format's own default, as in NAIS. It comes first where the operator has written it to the live topic.
3. `broker_defaults` in the settings file, then the broker settings that are declared for that cluster.
4. Kafka's default, which is only **assumed**. A finding whose offending value is assumed is info at most
   (`state-topic-unsafe`: a warning). Change checks keep their level.

A templated value is **unknown**, not unset. The checks that need it are skipped and counted, and the rest run.

## Fixes

A finding's fix is the settings to apply. Before it is offered, the checks are run on the topic as the fix would leave
it, alone and with the topic's other fixes, so they can be applied in any order. A fix that would undo another, or
raise an error or a graver finding, takes in the settings that avoid that, or gives way to the fix of the graver
finding. Failing both, the finding has no settings, and its message says why.

On a topic that the base or the cluster has, a fix that cuts retention is not offered, unless the topic is empty: try
the cut with `plan`. An audit of files alone does offer it, and against a base it then needs an approval. Only `plan`
works out what a fix costs in disk.

## Roles

Declare roles under `roles` in the settings file. Otherwise the name decides, and a name with `*` is only a guess.

| Role | Must be | Taken from the name |
|---|---|---|
| `state` | compact only | `__consumer_offsets`, `__transaction_state`, MirrorMaker's offset syncs |
| `schemas` | compact only, 1 partition | `_schemas` |
| `connect-configs` | compact only, 1 partition | `connect-configs`, `*connect-configs`, `mm2-configs.ALIAS.internal` |
| `connect-state` | compact only | the same for `offsets` and `status` |
| `changelog` | compacted; with `delete` it counts as windowed | `*-changelog` |
| `repartition` | delete, no limits | `*-repartition` |
| `command-log` | delete, no limits | ksqlDB's command topic, `__remote_log_metadata` |
| `schema-history` | delete, no size limit, 5 years or more | never: declare Debezium's history topic |
| `history` | not compacted | see [history-compacted](#history-compacted) |
| `none` | anything; it stops a wrong guess | |

Apicurio 2 needs `state`, and Apicurio 3 `command-log`.

## All checks

In the examples, `|` separates topics, `->` separates before from after, and `broker:` marks a broker's setting.

| Check | Needs | Level |
|---|---|---|
"""


def checks_page() -> str:
    rows = (f"| [{check.name}](#{check.name}) | {check.needs} | {_level(check)} |\n" for check in CHECKS.values())
    return _INTRODUCTION + "".join(rows) + "".join(map(_section, CHECKS.values()))


def _level(check: Check) -> str:
    return check.level.value if check.on_by_default else f"{check.level}, off by default"


def _section(check: Check) -> str:
    bad, good = (example if example.endswith(".") else f"`{example}`" for example in (check.bad, check.good))
    advice = f"- **Fix:** {check.fix}\n- **Bad:** {bad}\n- **Good:** {good}"
    return f"\n### {check.name}\n\n{check.what}\n\n{check.why}\n\n{advice}\n"


if __name__ == "__main__":
    print(checks_page(), end="")
