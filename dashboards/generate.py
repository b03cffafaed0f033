"""Writes the dashboards' JSON, here and in the chart, which can only read its own folder."""

from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from dashboards import consumer_group, overview, topics

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = (ROOT / "dashboards", ROOT / "helm" / "dashboards")


def files() -> dict[Path, str]:
    built = {"overview": overview.build(), "consumer-group": consumer_group.build(), "topics": topics.build()}
    encoder = JSONEncoder(indent=2, sort_keys=True)
    return {
        folder / f"{name}.json": encoder.encode(dashboard.build()) + "\n"
        for name, dashboard in built.items()
        for folder in FOLDERS
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
