"""Why a kind of file is not judged, and the one line that gets it judged."""

import posixpath

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.commands import is_script
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES, HCL_SUFFIXES
from kafka_headroom.audit.sources.files.tree import folder_of

_AUDIT = "kafka-headroom audit"
_COMPARE = f"`{_AUDIT} NEW.yaml --before OLD.yaml`"
_PLAN = f"`terraform show -json PLAN | {_AUDIT} -`"
VAR_FILE = (
    "nothing says when Terraform is given it; give `--var-file FILE` (or"
    f" `var_files` under `paths`), or audit a plan: {_PLAN}"
)
TERRAGRUNT = f"Terragrunt's inputs are not evaluated; audit a plan: `terragrunt show -json PLAN | {_AUDIT} -`"
RELEASE_VALUES = (
    "nothing says how the chart is given these values; give `--values FILE`, or"
    f" render both sides (`helmfile template`, `helm template`) and run {_COMPARE}"
)
UNTAKEN_BRANCH = f"no known values lead to this limit; give `--values FILE`, or render both sides and run {_COMPARE}"
RELEASE_GONE = f"a release with topics is gone, which may prune them; render both sides and run {_COMPARE}"
SWITCHED_OFF = (
    f"the known variables switch this topic off, and others may not; give `--var-file FILE`, or audit a plan: {_PLAN}"
)
_TERRAFORM = f"only Terraform can tell what becomes of the topics; give `--var-file FILE`, or audit a plan: {_PLAN}"
_SCRIPT = (
    "what the commands do to topics is known only when they run; write the names and values out, or save"
    f" `kafka-topics --describe` around a trial run and run `{_AUDIT} NEW.txt --before OLD.txt`"
)
_CODE = f"topics that a program makes are not read; audit a cluster where it has run: `{_AUDIT} -b HOST:PORT`"
_TEMPLATE = f"the topics have values that are filled in later; render both sides and run {_COMPARE}"
UNKNOWN_FORM = (
    "topics seem to be shaped in a form that is not read; describe it under `mappings` in the settings file, or render"
    f" both sides and run {_COMPARE}"
)


def not_rendered(cause: str) -> str:
    return f"{cause}, or render both sides yourself and run {_COMPARE}"


def reason_for(path: str, context: ReadContext, feeders: Feeders, otherwise: str = _TEMPLATE) -> str:
    if path.endswith(HCL_SUFFIXES):
        return TERRAGRUNT if path.endswith(".hcl") else _TERRAFORM
    if path.endswith(CODE_SUFFIXES):
        return _CODE
    if is_script(path) or posixpath.basename(path).endswith("akefile"):
        return _SCRIPT
    unit = feeders.unit_of(folder_of(path))
    cause = next((cause for (failed, *_), cause in context.request.failures.items() if failed == unit), None)
    return not_rendered(cause) if cause else otherwise
