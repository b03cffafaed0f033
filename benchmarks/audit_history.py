"""How often the audit would have stopped the commits of real repositories.

Run as `python -m benchmarks.audit_history CLONE...`. Each commit on the first-parent line is audited against its parent
with `--new-only`, and each one that is stopped is printed. So is each one that passes although it takes away a line
with a limit or a policy: read those for cuts that were missed. A commit touches topics if it is stopped, or changes a
file that the audit reads a topic from or lists as not judged.
"""

import argparse
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from lab.repository import Repository, path_with_renderers

LIMITS = "retention|cleanup[._]?[Pp]olicy"
TAKEN_AWAY = re.compile(rf"(?m)^-(?!--).*(?:{LIMITS}).*")


def replay(clone: Path, count: int, skip: int, pickaxe: str | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    earlier: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        repository = Repository(folder)
        repository.git("clone", "--quiet", "--shared", "--no-checkout", clone.resolve(), ".")
        chosen = ["--first-parent", "--min-parents=1", f"--max-count={count}", f"--skip={skip}"]
        chosen += ["--diff-merges=first-parent", "--no-patch", f"-G{pickaxe}"] if pickaxe else []
        for line in reversed(repository.git("log", "--format=%h %s", *chosen).splitlines()):
            repository.git("checkout", "--quiet", "--force", line.split()[0])
            result = repository.audit("--base HEAD~ --new-only --allow-empty --format json")
            known = _topic_files(result.json) if result.out else set()
            changed = repository.git("diff", "--name-only", "--no-renames", "HEAD~").splitlines()
            touches = result.code or not (known | earlier).isdisjoint(changed)
            counts.update(["commits", f"exit {result.code}", *(["touch topics"] if touches else [])])
            earlier = known
            errors = [each for each in result.json["findings"] if each["level"] == "error"] if result.out else []
            said = [f"{each['check']} {each['topic'] or each['location']['path']}" for each in errors]
            if not result.code:
                said = TAKEN_AWAY.findall(repository.git("diff", "-U0", "HEAD~", "--", ":!*.md", ":!*.rst"))
            if result.code or said:
                print(f"  exit {result.code} {line[:70]}: {'; '.join(said[:3])[:250] or result.err[:250]}", flush=True)
    return counts


def _topic_files(report: dict[str, Any]) -> set[str]:
    return {each["location"]["path"] for each in report["topics"]} | {each["path"] for each in report["unread"]}


def _summary(counts: Counter[str]) -> str:
    return ", ".join(f"{key} {counts[key]}" for key in ("commits", "touch topics", "exit 1", "exit 2"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0, help="this many of the newest")
    parser.add_argument("--limits", action="store_true", help="only commits that touch a limit or a policy")
    options = parser.parse_args()
    os.environ["PATH"] = path_with_renderers()
    total: Counter[str] = Counter()
    for clone in options.clones:
        counts = replay(clone, options.commits, options.skip, LIMITS if options.limits else None)
        print(f"{clone}: {_summary(counts)}", flush=True)
        total += counts
    print(f"In all: {_summary(total)}")


if __name__ == "__main__":
    main()
