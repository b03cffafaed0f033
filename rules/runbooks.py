"""Writes the runbooks as pages that the exporter serves, so that an alert's link works without any other host."""

import html
import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "exporter/kafka_headroom/server/pages/runbooks"

_PAGE = """<!doctype html>
<!-- Generated from docs/runbooks/{name}.md by `make generate`. -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name} · kafka-headroom</title>
<link rel="icon" href="../ui/static/icon.svg">
<link rel="stylesheet" href="../ui/static/styles/base.css">
<link rel="stylesheet" href="../ui/static/styles/runbook.css">
<nav><a href="../">kafka-headroom</a></nav>
<main>
{body}</main>
</html>
"""


def files() -> dict[Path, str]:
    return {FOLDER / f"{source.stem}.html": _page(source) for source in sorted((ROOT / "docs/runbooks").glob("*.md"))}


def _page(source: Path) -> str:
    body = MarkdownIt("commonmark").enable("table").render(source.read_text())
    body = re.sub(r"<h2>(.*?)</h2>", lambda found: f'<h2 id="{_anchor(found[1])}">{found[1]}</h2>', body)
    # The rest of the manual is not served.
    body = re.sub(r'<a href="\.\./([^"#]+)[^"]*">(.*?)</a>', r"\2 (<code>docs/\1</code>)", body, flags=re.DOTALL)
    return _PAGE.format(name=source.stem, body=body)


def _anchor(heading: str) -> str:
    """As GitHub makes it, so that one link serves both."""
    return re.sub(r"[^\w -]", "", html.unescape(re.sub("<.*?>", "", heading)).lower()).replace(" ", "-")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in files().items():
        path.write_text(text)
