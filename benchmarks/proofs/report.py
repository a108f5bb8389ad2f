"""Tables, a plot and the failures, from whatever results there are so far."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.proofs.results import LEAN, TACTFUL, Result

QUICK = 1.0
Pair = tuple[Result, Result]


def write_report(folder: Path, results: list[Result]) -> str:
    by_system: dict[str, dict[tuple[str, str], Result]] = defaultdict(dict)
    for result in results:
        by_system[result.system][result.project, result.theorem] = result
    lean = by_system.pop(LEAN, {})
    sections = []
    for system, own in sorted(by_system.items()):
        valid = {key: r for key, r in own.items() if not (key in lean and lean[key].skipped)}
        pairs = [(result, lean[key]) for key, result in valid.items() if key in lean]
        sections.append(f"## {system}")
        if len(pairs) < len(valid):
            closed = sum(result.closed for result in valid.values())
            sections.append(f"Closed {closed} of {len(valid)}; {len(pairs)} have a baseline.")
        if pairs:
            sections += [_closed(pairs), _costs(pairs), _against_try(pairs), _sources(pairs)]
        if system != TACTFUL and TACTFUL in by_system:
            full = by_system[TACTFUL]
            sections.append(_ablation([(full[key], r) for key, r in valid.items() if key in full]))
        rejected = sum(bool(result.rejected) for result in own.values())
        errors = sum(bool(result.error) for result in valid.values())
        sections.append(
            f"Refuted: {sum(result.refuted for result in valid.values())}. "
            f"Suggestions that plain `lean` rejects: {rejected}. Errors: {errors}. "
            f"Statements that do not elaborate: {len(own) - len(valid)}."
        )
        _write_failures(folder / "failures" / file_name(system), valid.values(), lean)
        if pairs and system == TACTFUL:
            _plot(folder / "closed.svg", pairs)
    report = "\n\n".join(sections) + "\n"
    (folder / "report.md").write_text(report, encoding="utf-8")
    return report


def file_name(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text)


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _groups(pairs: list[Pair]) -> dict[str, list[Pair]]:
    projects = sorted({ours.project for ours, _ in pairs})
    groups = {name: [pair for pair in pairs if pair[0].project == name] for name in projects}
    return groups | ({"all": pairs} if len(groups) > 1 else {})


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.0%})" if total else "-"


def _median_ms(times: Iterable[float | None]) -> str:
    known = [time for time in times if time is not None]
    return f"{statistics.median(known) * 1000:.0f} ms" if known else "-"


def _closed(pairs: list[Pair]) -> str:
    rows = []
    for name, group in _groups(pairs).items():
        quick = [sum(pair[side].closed_within(QUICK) for pair in group) for side in (0, 1)]
        ours, theirs = (sum(pair[side].closed for pair in group) for side in (0, 1))
        left = [pair for pair in group if not pair[1].closed]
        rows.append(
            [
                name,
                len(group),
                *(_share(count, len(group)) for count in (*quick, ours, theirs)),
                f"{ours / theirs:.2f}" if theirs else "-",
                _share(sum(pair[0].closed for pair in left), len(left)),
                sum(pair[1].closed and not pair[0].closed for pair in group),
            ]
        )
    limits = (f"{QUICK:g} s", f"{pairs[0][0].limit:g} s")
    counts = [f"{system}, {limit}" for limit in limits for system in ("Tactful", "Lean")]
    return _table(
        ["Project", "Theorems", *counts, "Ratio", "Of what Lean leaves", "Only Lean"], rows
    )


def _costs(pairs: list[Pair]) -> str:
    rows = []
    for name, group in _groups(pairs).items():
        ours = [result for result, _ in group]
        shares = [
            0 if r.rejected else r.steps_taken / r.steps for r in ours if r.steps_taken is not None
        ]
        rows.append(
            [
                name,
                _median_ms(result.seconds for result in ours if result.closed),
                f"{statistics.mean(shares):.0%}" if shares else "-",
                f"{max(result.peak_megabytes for result in ours)} MB",
            ]
        )
    heading = ["Project", "Median time to a proof", "Author's steps taken over", "Peak memory"]
    return _table(heading, rows)


def _against_try(pairs: list[Pair]) -> str:
    closed = [(ours, time) for ours, theirs in pairs if (time := theirs.tactics.get("try?"))]
    both = [(ours, time) for ours, time in closed if ours.closed]
    quick = sum(ours.closed_within(QUICK) for ours, _ in closed)
    return (
        f"`try?` closes {len(closed)}. Tactful closes {_share(len(both), len(closed))} of those, "
        f"and {_share(quick, len(closed))} within {QUICK:g} s. Where both do, the median is "
        f"{_median_ms(ours.seconds for ours, _ in both)} against "
        f"{_median_ms(time for _, time in both)} for `try?`."
    )


def _sources(pairs: list[Pair]) -> str:
    proved = [pair for pair in pairs if pair[0].closed]
    used = Counter(source for ours, _ in proved for source in ours.sources)
    beyond = Counter(s for ours, theirs in proved if not theirs.closed for s in ours.sources)
    rows = [[source, count, beyond[source]] for source, count in used.most_common()]
    return _table(["Source", "Proofs with a step from it", "Of theorems that Lean leaves"], rows)


def _ablation(pairs: list[Pair]) -> str:
    rows = []
    for name, group in _groups(pairs).items():
        lost = sum(full.closed and not less.closed for full, less in group)
        won = sum(less.closed and not full.closed for full, less in group)
        rows.append([name, len(group), lost, won, f"{100 * (lost - won) / len(group):+.1f}"])
    return _table(["Project", "Theorems", "Only with", "Only without", "Points added"], rows)


def _write_failures(
    folder: Path, results: Iterable[Result], lean: dict[tuple[str, str], Result]
) -> None:
    """A file for each project, so that those held out from tuning can stay unread."""
    entries = defaultdict(list)
    for result in results:
        theirs = lean.get((result.project, result.theorem))
        notes = {
            "rejected": result.rejected,
            "error": result.error,
            "too late": result.seconds if not result.closed else None,
            "Lean closes it by": theirs and theirs.proof,
            "last steps taken over": result.steps_taken,
        }
        if not result.closed:
            remarks = "".join(f"-- {what}: {note}\n" for what, note in notes.items() if note)
            entries[result.project].append(f"-- {result.theorem}\n{remarks}{result.declaration}\n")
    folder.mkdir(parents=True, exist_ok=True)
    for project, failures in entries.items():
        (folder / f"{file_name(project)}.txt").write_text("\n".join(failures), encoding="utf-8")


def _plot(path: Path, pairs: list[Pair]) -> None:
    from matplotlib.figure import Figure

    limit, earliest = pairs[0][0].limit, 0.01
    curves = {
        "Tactful": [ours.seconds for ours, _ in pairs if ours.closed],
        "the quickest of Lean's tactics": [theirs.seconds for _, theirs in pairs if theirs.closed],
        "try?": [theirs.tactics.get("try?") for _, theirs in pairs],
    }
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, found in curves.items():
        times = sorted(max(time, earliest) for time in found if time and time <= limit)
        shares = [100 * count / len(pairs) for count in [*range(len(times) + 1), len(times)]]
        axes.step([earliest, *times, limit], shares, where="post", label=name)
    axes.set(xscale="log", xlim=(earliest, limit), ylim=(0, None), xlabel="seconds for each goal")
    axes.set_ylabel(f"% of {len(pairs)} theorems closed")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})
