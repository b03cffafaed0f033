"""The keys of the settings file that belong to the audit."""

from kafka_headroom.audit.engine.options import AuditOptions, Section
from kafka_headroom.model.audit.definition import SchemaMapping


class MappingSection(Section):
    files: str
    topics: str = ""
    name: str = "name"
    configs: str | None = None
    partitions: str | None = None
    replication_factor: str | None = None
    cluster: str | None = None


class AuditSections(AuditOptions):
    mappings: tuple[MappingSection, ...] = ()

    def schema_mappings(self) -> list[SchemaMapping]:
        return [SchemaMapping(**mapping.model_dump()) for mapping in self.mappings]
