"""The audit's keys in the settings file: the engine's options with their check names verified, and `mappings`."""

from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.check import check_named
from kafka_headroom.audit.engine.options import Approval, AuditOptions, Choice, Ignore, PathRule, Section
from kafka_headroom.model.audit.definition import SchemaMapping

CheckName = Annotated[str, AfterValidator(lambda name: check_named(name, CHECKS).name)]


class IgnoreSection(Ignore):
    check: CheckName


class ApprovalSection(Approval):
    check: CheckName

    @model_validator(mode="after")
    def _names_its_subject(self) -> Self:
        if self.topic is None and not CHECKS[self.check].on_unread:
            raise ValueError("needs topic")
        return self


class PathSection(PathRule):
    checks: dict[CheckName, Choice] = {}  # noqa: RUF012 (pydantic copies a default)


class MappingSection(Section):
    files: str
    topics: str = ""
    name: str = "name"
    configs: str | None = None
    partitions: str | None = None
    replication_factor: str | None = None
    cluster: str | None = None


class AuditSections(AuditOptions):
    checks: dict[CheckName, Choice] = {}  # noqa: RUF012
    ignore: tuple[IgnoreSection, ...] = ()
    approve: tuple[ApprovalSection, ...] = ()
    paths: tuple[PathSection, ...] = ()
    mappings: tuple[MappingSection, ...] = ()

    def schema_mappings(self) -> list[SchemaMapping]:
        return [SchemaMapping(**mapping.model_dump()) for mapping in self.mappings]
