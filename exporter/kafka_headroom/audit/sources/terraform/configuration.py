"""The topics of Terraform source files. Importing this loads the HCL parser."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.marks import is_harmless
from kafka_headroom.audit.sources.doubts.reasons import SWITCHED_OFF, TERRAGRUNT, VAR_FILE
from kafka_headroom.audit.sources.doubts.references import var_file_references
from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT, folder_of
from kafka_headroom.audit.sources.limits import MAX_VARIANTS, UnreadableError, too_deep
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.audit.sources.syntax.values import Table, Unknown
from kafka_headroom.audit.sources.terraform import resources
from kafka_headroom.audit.sources.terraform.expressions import Constant, Expression, ListOf, Located, Reference
from kafka_headroom.audit.sources.terraform.module_files import ModuleFiles, ModuleLoader, called_folder, is_override
from kafka_headroom.audit.sources.terraform.modules import Instance, Module
from kafka_headroom.audit.sources.terraform.syntax import Block
from kafka_headroom.model.audit.definition import Doubt, Location, TopicMove, TopicRelease


def read(paths: Sequence[str], context: ReadContext, feeders: Feeders) -> None:
    """A module that another of the paths calls is read once for each call, and not on its own."""
    loader = ModuleLoader(context)
    by_folder: dict[str, set[str]] = defaultdict(set)
    roots: list[tuple[ModuleFiles, set[str]]] = []
    for path in paths:
        text = context.texts[path]
        if path == STANDARD_INPUT or not path.endswith(resources.SUFFIXES):
            roots.append((loader.of_texts(folder_of(path), [(path, text)]), {path}))
        elif loader.leads_to_topics(folder_of(path), text) or "moved" in text:  # or `removed`
            by_folder[folder_of(path)].add(path)
    context.declared.roots.update(map(folder_of, paths))
    roots += [(loader.load(folder), audited) for folder, audited in by_folder.items()]
    called = {folder for source, audited in roots for folder in _called_folders(source, audited, context)}
    for source, audited in roots:
        if context.files.real(source.folder) not in called:
            _read_root(source, [block for block in source.blocks if block.path in audited], loader, feeders)


def _read_root(source: ModuleFiles, blocks: list[Block], loader: ModuleLoader, feeders: Feeders) -> None:
    context, variables, judged = loader.context, set(), set()
    for var_files in context.request.var_files(source.folder) or [()]:
        variables.update(_evaluate(source, blocks, loader, var_files))
        judged |= loader.used
    context.judged_files |= judged
    # A variable with a default looks resolved, yet a file that was not given may set it.
    wanted = [reference for name in variables for reference in var_file_references(name)]
    lines = feeders.lines(wanted, source.texts.keys()) if wanted else set()
    found = {line.path for line in lines if line.path.endswith((".tfvars", ".tfvars.json"))}
    left = {line.excerpt for line in lines if line.path not in judged} | feeders.mentions(found, source.folder)
    for reason, is_terragrunt in ((VAR_FILE, False), (TERRAGRUNT, True)) if left else ():
        excerpts = frozenset(each for each in left if each.path.endswith(".hcl") == is_terragrunt)
        context.declared.doubts.append(Doubt(blocks[0].path, reason, excerpts))
    for path in _unchanged_var_files(source.folder, found - judged, context.request):
        _evaluate(source, blocks, loader, [path])


def _evaluate(source: ModuleFiles, blocks: list[Block], loader: ModuleLoader, var_files: Sequence[str]) -> list[str]:
    """Adds the topics, and returns the variables that they read."""
    loader.used = set()
    module = Module(source, loader, var_files=var_files)
    _RootReader(loader, var_files).read(module, blocks)
    return module.variables_read


def _unchanged_var_files(folder: str, found: set[str], request: Request) -> list[str]:
    """A change to the module may show only with one of these, as in the entry for prod of a map."""
    if not (request.sides and request.finds_values) or request.var_files(folder):
        return []
    request.found_values.update((folder, path) for path in found if not request.is_changed(path))
    return sorted(path for root, path in request.found_values if root == folder)[:MAX_VARIANTS]


def _called_folders(source: ModuleFiles, audited: set[str], context: ReadContext) -> set[str]:
    folders = (called_folder(block, source.folder) for block in source.blocks if block.path in audited)
    return {context.files.real(folder) for folder in folders if folder and folder != source.folder}


class _RootReader:
    def __init__(self, loader: ModuleLoader, var_files: Sequence[str]) -> None:
        self._variant = var_files[-1] if var_files else None
        self._loader = loader
        self._context = loader.context

    def read(self, module: Module, blocks: list[Block]) -> None:
        for block in blocks:
            count = len(self._context.declared.topics)
            try:
                self._block(module, block, "", None, conditional=False)
            except (UnreadableError, RecursionError) as error:
                del self._context.declared.topics[count:]
                refusal = error if isinstance(error, UnreadableError) else too_deep(block.line)
                refusal.line = refusal.line or block.line
                self._context.add_unreadable(block.path, refusal)
                if module.budget.is_spent:
                    return

    def _block(self, module: Module, block: Block, prefix: str, call: Location | None, conditional: bool) -> None:
        """`call` is the root's module block that led here. A topic stands there, where dev and prod differ."""
        match block.type, block.labels:
            case "resource", [kind, name] if kind in resources.TOPIC_RESOURCES or kind in resources.MANIFEST_RESOURCES:
                ignored = _ignored_changes(block)
                for instance in self._instances(module, block, prefix):
                    topic = resources.topic_of(
                        kind,
                        self._arguments(module, block, instance),
                        location=call or block.location,
                        format="terraform",
                        identity=f"{prefix}{kind}.{name}{instance.key}",
                        conditional=conditional or instance.conditional,
                        addressed=True,
                        block=call and block.location,
                        variant=self._variant,
                        inputs=self._loader.used,
                        creation_only=resources.ignored_keys(kind, ignored) if ignored else frozenset(),
                    )
                    if topic and is_override(block.path):
                        topic = replace(topic, patch=True, configs_complete=False)
                    if topic:
                        self._context.add(topic)
                        self._context.judged_lines.update(filter(None, (topic.location, topic.block)))
            case "resource", [resources.SERVICE_RESOURCE as kind, name]:
                for instance in module.instances(block):
                    arguments = module.table(block, instance.names, resources.SERVICE_KEYS)
                    broker = resources.broker_of(arguments, f"{kind}.{name}")
                    self._context.declared.brokers.append(
                        replace(broker, location=call or block.location, variant=self._variant)
                    )
            case "module", [name] if self._leads_to_topics(module, block):
                for instance in self._instances(module, block, prefix):
                    called = module.called(block, instance)
                    for inner in called.source.blocks if called else ():
                        assert called
                        inner_prefix = f"{prefix}module.{name}{instance.key}."
                        self._block(
                            called, inner, inner_prefix, call or block.location, conditional or instance.conditional
                        )
            case "moved", [] if block.attributes.keys() >= {"from", "to"}:
                origin, target = (".".join(_steps(block.attributes[key].expression)) for key in ("from", "to"))
                within = re.sub(r'\["?|"?\]', lambda found: "." * ("[" in found[0]), prefix)
                self._context.declared.moves.append(TopicMove(within + origin, within + target, call or block.location))
            case "removed", []:
                self._removed(module, block, prefix, call or block.location)

    def _instances(self, module: Module, block: Block, prefix: str) -> list[Instance]:
        """Switching a block on or off is judged by its topics. A change to one that stays off is not."""
        instances = module.instances(block)
        if instances or block.labels[0] in resources.MANIFEST_RESOURCES:
            return instances
        if start := self._context.line_at(block.location):
            self._context.judged_lines.add(block.location)
            lines = frozenset(line.excerpt for line in start.block() if not is_harmless(line))
            subject = f"{module.source.folder} {self._variant} {prefix}{'.'.join(block.labels)}"
            self._context.declared.doubts.append(Doubt(block.path, SWITCHED_OFF, lines, subject))
        return instances

    def _leads_to_topics(self, module: Module, block: Block) -> bool:
        folder = called_folder(block, module.source.folder)
        return folder is not None and self._loader.folder_leads_to_topics(folder)

    def _arguments(self, module: Module, block: Block, instance: Instance) -> Table:
        kind = block.labels[0]
        if kind in resources.TOPIC_RESOURCES:
            return module.table(block, instance.names, resources.TOPIC_RESOURCES[kind].keys)
        key = resources.MANIFEST_RESOURCES[kind]
        arguments = module.table(block, instance.names, (key,))
        manifest = arguments.get(key)
        text = manifest.hint if isinstance(manifest, Unknown) else manifest
        if isinstance(text, Located):
            manifest = self._loader.decoded(text, block.location)
        # A manifest from a file of its own is read where it stands.
        arguments[key] = (
            manifest
            if isinstance(manifest, Table) and manifest.path.endswith((*resources.SUFFIXES, block.path))
            else None
        )
        return arguments

    def _removed(self, module: Module, block: Block, prefix: str, location: Location) -> None:
        origin = block.attributes.get("from")
        destroys = module.table(block, {}, ("lifecycle",)).table("lifecycle").get("destroy")
        if destroys is False and origin and (address := ".".join(_steps(origin.expression))):
            self._context.declared.released.append(TopicRelease(prefix + address, location))


def _ignored_changes(block: Block) -> list[tuple[str, ...]]:
    lifecycles = (inner.attributes for inner in block.blocks if inner.type == "lifecycle")
    listed = next((each["ignore_changes"].expression for each in lifecycles if "ignore_changes" in each), None)
    return [*map(_steps, listed.items if isinstance(listed, ListOf) else filter(None, [listed]))]


def _steps(expression: Expression) -> tuple[str, ...]:
    """An address such as `kafka_topic.all["a"]`, in its parts."""
    if isinstance(expression, Constant) and isinstance(expression.value, str):  # as Terraform 0.11 wrote it
        return tuple(expression.value.split(".", 1))
    if not isinstance(expression, Reference):
        return ()
    return (str(expression.root), *(str(step.value) for step in expression.steps if isinstance(step, Constant)))
