from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reason:
    name: str
    proven: bool
    evidence: str
    remedy: str
    fix: Mapping[str, str] = field(default_factory=dict)  # topic settings, where some would help

    @property
    def certainty(self) -> str:
        return "proven" if self.proven else "suspected"
