"""Writes rules/*.yml: the chart's rule templates, filled in with the chart's default values and phrases."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
CHART = ROOT / "helm"


def files(**thresholds: float) -> dict[Path, str]:
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())["prometheusRule"]
    values = {**defaults["thresholds"], **thresholds, **yaml.safe_load((CHART / "rule-phrases.yml").read_text())}
    return {
        ROOT / "rules" / source.name: f"# Generated from helm/rules/{source.name} by `make generate`.\n"
        + re.sub(r"\$\{(\w+)\}", lambda found: str(values[found[1]]), source.read_text())
        for source in sorted((CHART / "rules").glob("*.yml"))
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
