"""The words of the nightly job's issue."""

import shlex
from datetime import timedelta

import findings
from documents import Json
from markdown import block, code, heading
from memory import Lane, age
from night import Night

TITLE = "Nightly performance check"
MARKER = "<!-- tare: nightly -->"

_ERRORS = {
    "job": "Nothing was measured.",
    "run": "The run against the budgets and the baseline gave no result.",
    "paired": "The comparison with the anchor gave no result.",
    "anchor": "The anchor no longer builds, or is gone. Commit a baseline update to move it.",
    "shards": "The shards could not be joined.",
    "baseline": "The baseline could not be recorded.",
    "report": "A report could not be drawn.",
}
_UNNAMED = {
    "no-change": "Bisected: it is no slower than at the anchor, so no commit since is to blame.",
    "undecided": "Bisected: whether it is slower than at the anchor could not be told.",
}
_LISTED = 10


def _finding(finding: Json) -> str:
    worst, *others = finding["cases"]
    lines = [f"- {code(worst)}" + (f" and {len(others)} more of its family" if others else "")]
    answer = finding["bisect"]
    if answer["outcome"] in ("commit", "range"):
        suspects = answer["suspects"]
        lead = "Slower since" if len(suspects) == 1 else f"One of {len(suspects)}:"
        lines += [f"{lead} {one['commit']} {code(one['subject'])}" for one in suspects[:_LISTED]]
    elif answer["outcome"] == "error":
        lines.append(f"The bisect failed: {code(answer['error'][:500])}")
    else:
        lines.append(_UNNAMED[answer["outcome"]])
    if answer["outcome"] not in ("commit", "no-change"):
        options = finding.get("options", ["--profile=nightly"])
        words = ["tare", *findings.bisect_arguments(finding), *options]
        lines.append(f"To try it yourself: {code(shlex.join(words))}")
    return "\n  - ".join(lines)


def summary(night: Night, lane: Lane, links: dict[str, str]) -> str:
    """What went wrong in one lane, and which commits did it."""
    parts = [heading(night.lane)]
    linked = "".join(f" [{name}]({url})" for name, url in links.items())
    parts.append(f"At {night.commit}; the anchor is {lane.anchor or 'not yet set'}.{linked}")
    for what, message in night.errors.items():
        parts += [f"**{_ERRORS[what]}**", block(message)]

    slow = findings.slow_cases(night.results.get("run"), night.results.get("paired"))
    items = [_finding(finding) for finding in findings.among(lane.findings, slow)]
    items += [
        f"- {code(one['cases'][0])}: not bisected" for one in findings.new(slow, lane.findings)
    ]
    if items:
        parts.append("\n".join(items))
        parts.append("If a slowdown is intended, add it to `baselines/accepted.json`.")
    return "\n\n".join(parts)


def report(kind: str, text: str) -> str:
    against = "the anchor" if kind == "paired" else "the budgets and the baseline"
    return f"---\n\nAgainst {against}:\n\n{text}"


def stale_gpu(lane: Lane, days: float | None) -> list[str]:
    if days is None or lane.measured is None:
        return []
    if age(lane.measured) <= timedelta(days=days):
        return []
    return [
        f"**The GPU results are stale:** none since {lane.measured[:10]}. Check the GPU runner."
    ]
