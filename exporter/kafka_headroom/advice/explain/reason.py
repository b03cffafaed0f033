from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reason:
    name: str
    proven: bool
    evidence: str
    remedy: str
    fix: Mapping[str, str] = field(default_factory=dict)  # topic settings, where some would help
    by_design: bool = False  # it only says that the topic is not compacted, as most are not meant to be

    @property
    def certainty(self) -> str:
        return "proven" if self.proven else "suspected"
