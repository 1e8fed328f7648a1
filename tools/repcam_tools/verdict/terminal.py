"""The verdict as lines of text."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from repcam.commands.videos import shown
from repcam.recognition.model import IGNORE
from repcam.training.verdict.findings import Findings

_WIDTH = 100
_MOST_COLUMNS, _MOST_OF_A_KIND, _MOST_CLIPS = 20, 4, 4


def in_text(findings: Findings) -> str:
    summary = [textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in findings.summary]
    parts = [[f"Verdict: {findings.headline}", *summary], list(_table(findings)), list(_advice(findings))]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _table(findings: Findings) -> Iterator[str]:
    """Names come last in a row, so that long ones and wide letters leave the columns straight."""
    names = [score.name for score in findings.classes]
    columns = findings.columns if findings.accuracy and len(names) <= _MOST_COLUMNS else []
    rows = [["", *(str(names.index(c) + 1) if c in names else c for c in columns), "right", "nearest", "run"]]
    ends = ["activity"]
    for number, score in enumerate(findings.classes, 1):
        counts = [str(score.answers.get(column, ".")) for column in columns]
        shares = [
            f"{n}/{score.tested}" if score.tested and n is not None else "-"
            for n in (score.named, score.nearest, score.started)
        ]
        is_activity = score.name != IGNORE
        rows.append([str(number) if is_activity else "", *counts, *shares])
        ends.append(
            f"{score.name} ({score.motion}){' *' if is_activity and score.is_few and score.tested else ''}"
        )
    widths = [max(2, *map(len, column)) for column in zip(*rows, strict=True)]
    if columns:
        yield "Each row is an activity's clips, and each column the answer that they got:"
    for row, end in zip(rows, ends, strict=True):
        yield "  ".join([*map(str.rjust, row, widths), end])


def _advice(findings: Findings) -> Iterator[str]:
    if findings.advice:
        yield "Advice:"
    seen: Counter[str] = Counter()
    for item in findings.advice:
        seen[item.kind] += 1
        if seen[item.kind] > _MOST_OF_A_KIND:
            continue
        yield textwrap.fill(
            item.text, _WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
        )
        # What is left out of training is always named in full.
        clips = item.clips if item.kind == "still" else item.clips[:_MOST_CLIPS]
        yield from (f"    {shown(name)}" for name in clips)
        if more := len(item.clips) - len(clips):
            yield f"    and {more} more, which --report lists"
    if more := sum(max(n - _MOST_OF_A_KIND, 0) for n in seen.values()):
        yield f"- And {more} more like these, which --report lists."
