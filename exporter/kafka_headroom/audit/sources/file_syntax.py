"""Which syntax a file has: by its name, and where that does not tell, by its content."""

import re
from enum import Enum, auto
from functools import lru_cache

from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES
from kafka_headroom.audit.sources.formats import describe_output, server_properties
from kafka_headroom.audit.sources.formats.kubernetes import resources as kubernetes
from kafka_headroom.audit.sources.shell import script
from kafka_headroom.audit.sources.syntax.templates import is_template
from kafka_headroom.audit.sources.terraform import plan, resources


class Syntax(Enum):
    YAML = auto()
    HCL = auto()
    SHELL = auto()
    PROPERTIES = auto()
    ANY = auto()
    DATA = auto()  # has no reader, but may set values for topics
    CODE = auto()
    NONE = auto()


_SUFFIXES = {
    suffix: syntax
    for syntax, suffixes in {
        Syntax.YAML: "yaml yml json",
        Syntax.HCL: "tf tofu",
        Syntax.SHELL: "sh bash zsh ksh bat cmd ps1 mk env dockerfile",
        Syntax.PROPERTIES: "properties",
        Syntax.ANY: "txt out output log conf cfg config tpl tmpl template gotmpl tftpl j2 jinja jinja2 hbs erb",
        Syntax.DATA: "tfvars hcl toml ini csv tsv jsonnet libsonnet cue pkl dhall nix sql ksql",
        Syntax.CODE: " ".join(CODE_SUFFIXES).replace(".", ""),
        Syntax.NONE: "md mdx markdown rst adoc html patch diff orig rej bak swp snap tfstate",
    }.items()
    for suffix in suffixes.split()
}
_HEREDOC = re.compile(r"""<<-? *["']?\w""")
_SCRIPT_NAME = re.compile(r"(?:GNU)?[Mm]akefile|Dockerfile|Containerfile|[Jj]ustfile|\.env|Jenkinsfile")
_YAML_START = re.compile(r"""\s*+(?:#.*+\s*+|\{[{%].*+\s*+)*+(?:---|[\[{]|(?:- )?["']?[\w.$/-]++["']?:(?:\s|$))""")


def syntax_of(path: str, named: bool) -> Syntax:
    stem, dot, suffixes = (name := path.rpartition("/")[2]).partition(".")
    # Few names tell more than their suffixes, so most files share an answer.
    return _syntax_of_name(f"a.{suffixes}" if stem and dot and not _SCRIPT_NAME.match(name) else name, named)


@lru_cache(maxsize=1024)
def _syntax_of_name(name: str, named: bool) -> Syntax:
    if name.endswith(".tf.json"):
        return Syntax.HCL
    _, *suffixes = name.lower().lstrip(".").split(".")
    known = [_SUFFIXES[suffix] for suffix in reversed(suffixes) if suffix in _SUFFIXES]
    if known and (suffixes[-1] in _SUFFIXES or suffixes[-1] in ("dist", "example", "sample", "in")):
        # As in `topics.yaml.tpl`, the inner suffix tells more. HCL is a module's only under its own.
        inner = next((syntax for syntax in known if syntax is not Syntax.ANY), Syntax.ANY)
        looked_into = named and inner in (Syntax.DATA, Syntax.CODE) and not name.endswith((".tfvars", *CODE_SUFFIXES))
        return Syntax.ANY if looked_into or (inner is Syntax.HCL and not name.endswith(resources.SUFFIXES)) else inner
    if _SCRIPT_NAME.match(name):
        return Syntax.SHELL
    return Syntax.ANY if named or not suffixes else Syntax.NONE


def sniffed(text: str, named: bool) -> Syntax:
    """The syntax by the content; ANY stands for a tool's saved output."""
    if text.startswith("#!"):
        return Syntax.SHELL if re.match(r".*\b(?:ba|z|k|da)?sh\b", text[:200]) else Syntax.NONE
    if text.count("\0", 0, 1000) > 5:  # a program or an archive
        return Syntax.NONE
    if describe_output.may_hold(text.replace("\xa0", " ")) and not plan.may_hold(text):
        return Syntax.ANY
    if named and resources.may_hold(text):
        return Syntax.HCL
    has_resource = (named or is_template(text)) and kubernetes.declares_topics(text) and not _HEREDOC.search(text)
    if has_resource or _YAML_START.match(text):
        return Syntax.YAML
    # Notes and logs quote commands and settings too, so they count only when they are asked for.
    if named and script.may_hold(text):
        return Syntax.SHELL
    return Syntax.PROPERTIES if named or server_properties.is_plain(text) else Syntax.NONE
