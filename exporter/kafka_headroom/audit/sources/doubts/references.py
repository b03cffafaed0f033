"""The variables that a line reads, in any of the usual notations."""

import posixpath
import re
from collections.abc import Iterator

from kafka_headroom.audit.sources.syntax.outline import Line

# The keys that lead to a variable where it is set, outermost first.
Reference = tuple[str, ...]
VALUES = ".Values"  # in front of a chart's
FILE = "file:"  # in front of a glob for the files that are read whole

CODE_SUFFIXES = (".java", ".kt", ".scala", ".groovy", ".py", ".go", ".ts", ".js", ".mjs", ".cs", ".rb", ".rs", ".php")
HCL_SUFFIXES = (".tf", ".tofu", ".hcl", ".tfvars", ".tf.json")

_CONFIGURATION_LANGUAGES = (".jsonnet", ".libsonnet", ".cue", ".pkl", ".dhall", ".nix")

_ACTION = re.compile(r"\{[{%](.{1,2000}?)[}%]\}")
_VALUE = re.compile(r"""\.(?:State)?Values((?:\)?\.\w+)+|(?: "[\w-]+")+)""")
_ALL_VALUES = re.compile(r"""\.(?:State)?Values(?:\.AsMap\b|(?!\)?\.\w| "))""")
_FIRST_KEY = re.compile(r""""([A-Za-z_][\w.-]*)|(?:\$\w*|(?<![\w)]))\.([A-Za-z_][\w-]*)""")
_YTT_VALUE = re.compile(r"\bdata\.values\.([\w.]+)")
_IDENTIFIER = re.compile(r"(?<![\w#])[A-Za-z_#]\w*(?![\w.(]| ?[:=])")
_INCLUDE = re.compile(r"""\b(?:include|template) "([\w.-]+)""")
_FREE_NAME = re.compile(r"""(?<![\w.$"'|-])(?<!\| )[A-Za-z_][\w-]*(?:\.\w+)*+(?![("'])|\b[A-Z][A-Z0-9_]{2,}\b""")
_PLACEHOLDER = re.compile(
    r"""(?:\$[{(]{0,2} ?|[#%]\{|!Ref |"?Ref"?: "?)([A-Za-z_][\w.-]*)|(?:%|@|__)(\w+?)(?:%|@|__)"""
)
_ALIAS = re.compile(r"(?:[:,-] |\[)\*(\w+)")
_HCL_NAME = re.compile(r"\b(var|locals?|module|dependency|data\.\w+)\.([\w-]+)")
_COMPUTED_PART = re.compile(r"\$\{[^}]*\}|\{\{.*?\}\}|\$\w+|%[sv]")
_DATA_FILE = re.compile(r"[\w./*-]{1,200}\.(?:txt|csv|tsv|list|json|ya?ml|properties|tftpl|tpl|tmpl)\b")
_READS_A_FILE = re.compile(r"(?i)file|\bcat |\b[jy]q |< |\bopen\(|lookup|Files\.Get")
_KEYWORDS = frozenset(
    "if else elif end endif for endfor in is not and or range with each unless set include template define default"  # noqa: SIM905
    " index toYaml tpl printf quote required int eq ne true false none defined item this lookup local let".split()
)


def var_file_references(name: str) -> list[Reference]:
    """Where a root module's variable can be set from outside it."""
    return [("tfvars", name), ("inputs", name), ("-var", name), (f"TF_VAR_{name}",)]


def references(line: Line) -> Iterator[Reference]:
    text = line.text
    if _READS_A_FILE.search(text):
        yield from ((FILE, _glob(name, line.path)) for name in _DATA_FILE.findall(_COMPUTED_PART.sub("*", text)))
    if line.path.endswith(HCL_SUFFIXES):
        yield from _in_hcl(text)
        return
    if line.path.endswith(_CONFIGURATION_LANGUAGES):
        yield from ((name,) for name in _IDENTIFIER.findall(re.sub(r'"[^"]*"', "", text)) if name not in _KEYWORDS)
        return
    yield from (tuple(keys.split(".")) for keys in _YTT_VALUE.findall(text))
    for action in _ACTION.findall(text):
        if _ALL_VALUES.search(action):
            yield from _from_all_values(action, line)
        yield from ((VALUES, *re.findall(r"[\w-]+", keys)) for keys in _VALUE.findall(action))
        yield from (("define", *name.split(".")) for name in _INCLUDE.findall(action))
        names = (name.removeprefix("values.").split(".") for name in _FREE_NAME.findall(action))
        yield from (tuple(name) for name in names if name[0] not in _KEYWORDS)
    for names in _PLACEHOLDER.findall(_ACTION.sub("", text)):
        yield tuple("".join(names).strip(".-").split("."))
    yield from ((f"&{name}",) for name in _ALIAS.findall(text))


def _glob(name: str, reader: str) -> str:
    """A file is known by its name. Where that is computed, it is known by its folder."""
    if not (base_name := posixpath.basename(name)).startswith("*."):
        return f"*/{base_name}"
    folder = posixpath.basename(posixpath.dirname(name))
    return (
        f"*/{folder}/{base_name}" if folder.strip("*.") else posixpath.join("/", posixpath.dirname(reader), base_name)
    )


def _from_all_values(action: str, line: Line) -> Iterator[Reference]:
    """The keys follow as arguments, or after the values were given another name, anywhere in the document."""
    return keys_read(f"{{{{{action}}}}}" if '"' in action else " ".join(each.text for each in line.document.block()))


def keys_read(text: str) -> Iterator[Reference]:
    """The values that a template's actions may read if they are given all of them."""
    found = (quoted or key for action in _ACTION.findall(text) for quoted, key in _FIRST_KEY.findall(action))
    return ((VALUES, *keys.strip(".").split(".")) for keys in found if "Values" not in keys)


def _in_hcl(text: str) -> Iterator[Reference]:
    for kind, name in _HCL_NAME.findall(text):
        if kind == "var":
            yield from (("variable", name), ("module", name), *var_file_references(name))
        else:
            yield "locals" if kind == "local" else kind.partition(".")[0], name
