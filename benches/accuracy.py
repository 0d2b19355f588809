"""Prints the folds' figures of docs/validation.md that ../shared/folds/score.py does not give.

Usage: accuracy.py KYMOTRACT [FIRST_RECORD]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "folds"))
import score  # noqa: E402
import synth  # noqa: E402

Report = dict[str, Any]
Numbers = NDArray[np.float64]
SIDES = ("left", "right")
LARYNX = SHARED / "data/larynx"


def analyse(source: Path, *flags: str) -> Report | None:
    """None if the input is refused."""
    run = subprocess.run([sys.argv[1], "folds", source, "--json", *flags], capture_output=True)
    return json.loads(run.stdout) if run.returncode == 0 else None


def write_table(path: Path, edges_px: Numbers) -> None:
    rows = np.column_stack([np.arange(len(edges_px)), edges_px])
    np.savetxt(path, rows, "%g", ",", header="frame,left_px,right_px", comments="")


def simulate(name: str, rate: int) -> tuple[Numbers, Report]:
    """As synth.make, with the closed shares, which need the edges from before the folds collide."""
    with mock.patch.object(synth, "contact", wraps=synth.contact) as contact:
        seen, truth = synth.make(name, rate)
    edges = contact.call_args.args[0][-int(synth.DURATION * synth.FINE) :]
    return seen, truth | {"closed_shares": closed_shares(edges[:, :2].sum(axis=1) <= 0, edges[:, 2:].sum(axis=1) <= 0)}


def closed_shares(lower: NDArray[np.bool_], upper: NDArray[np.bool_]) -> dict[str, float]:
    closed = (lower | upper).sum()
    if closed < 0.05 * len(lower):
        return {}
    phases = {"d": lower & ~upper, "e": lower & upper, "f": ~lower & upper}
    return {"closed": closed / len(lower)} | {name: mask.sum() / closed for name, mask in phases.items()}


def other_quantities(records: list[tuple[str, int]], folder: Path, as_picture: bool) -> None:
    pairs: dict[str, list[tuple[Report, float]]] = {}
    for name, rate in records:
        seen, truth = simulate(name, rate)
        source = folder / ("record.png" if as_picture else "record.csv")
        if as_picture:
            synth.render(truth, source)
        else:
            write_table(source, seen)
        report = analyse(source)
        assert report, name
        for side, gain in zip(SIDES, truth["generator"].get("xi", truth["peak_ratio"])):
            pairs.setdefault("upper gain", []).append((report[side]["upper_gain"], gain))
        pairs.setdefault("midline, px", []).append((report["midline_px"], 31.5 if as_picture else 0.0))
        for phase, share in truth["closed_shares"].items():
            if report["closed_phases"][phase]:
                pairs.setdefault(f"share {phase}", []).append((report["closed_phases"][phase], share))
    print(f"\nFrom {'pictures' if as_picture else 'tables'}: mean error, coverage, half-width, identified")
    for quantity, found in pairs.items():
        rows = [
            (abs(it["estimate"] - true), it["low"] <= true <= it["high"], (it["high"] - it["low"]) / 2, it.get("identified", True))
            for it, true in found
        ]
        print(f"{quantity:14}", *(f"{value:7.3f}" for value in np.mean(rows, axis=0)))


def wrong_midline(records: list[tuple[str, int]], folder: Path) -> None:
    print("\nTables whose midline is off, with signed edges: hidden error, lag error")
    for offset_px in (0.0, 1.5):
        rows = []
        for name, rate in records:
            seen, truth = synth.make(name, rate)
            shift = np.array([offset_px, -offset_px])
            source = folder / f"{name}-{offset_px}" / "record.csv"
            source.parent.mkdir()
            write_table(source, (seen + shift) * seen.any(axis=1)[:, None])
            summary, table = score.fit(sys.argv[1], source, rate, ())
            for edge in score.EDGES:
                table[edge + "_px"] -= shift[SIDES.index(edge.split("_")[0])]
            scores = score.score_table(seen, truth, summary, table)
            rows.append((scores["hidden_error"], scores["lag_error"]))
        print(f"{offset_px} px        ", *(f"{value:7.3f}" for value in np.mean(rows, axis=0)))


def named_cases() -> None:
    print("\nNamed cases, the worse of two rates: ETE, and its sd over eight seeds")
    for name in synth.CASES:
        etes = [
            [score.score(sys.argv[1], name, rate, flags=("--seed", str(seed)))["ete"] for seed in range(8)]
            for rate in (4000, 6665)
        ]
        print(f"{name:14} {np.max(etes, axis=0)[0]:7.3f} {np.std(etes, axis=1, ddof=1).max():7.4f}")


def real_recordings() -> None:
    print("\nReal recordings: ETE, its sd over eight seeds, the paper's ETE, a sinusoid's; forecast ETE; the wall")
    for name in ("clips/normal.mp4", "clips/biphonic.mp4", "clips/tilted.mp4", "edges/normal.csv", "edges/biphonic.csv"):
        reports = [analyse(LARYNX / name, "--seed", str(seed)) or {} for seed in range(8)]
        report, paper = reports[0], analyse(LARYNX / name, "--method", "paper") or {}
        spread = np.std([each["ete"] for each in reports], ddof=1)
        figures = (report["ete"], spread, paper["ete"], report["sinusoid_ete"], report["forecast_ete"])
        print(f"{name:20}", *(f"{value:7.3f}" for value in figures), report["wall"], "paper:", paper["wall"])

    clips = sorted((LARYNX / "snippets").glob("*.mp4"))
    walls = [(clip, report["wall"]) for clip in clips if (report := analyse(clip)) and report["wall"] and report["wall"]["used"]]
    print(f"\nThe wall guides {len(walls)} of {len(clips)} BAGLS clips. Medians:")
    for key in ("error", "withheld_error", "withheld_coverage"):
        print(f"{key:20} {np.median([wall[key] for _, wall in walls]):7.2f}")


def main() -> None:
    records = score.random_records(int(sys.argv[2]) if len(sys.argv) > 2 else 100, 40)
    with tempfile.TemporaryDirectory() as folder:
        other_quantities(records, Path(folder), as_picture=False)
        other_quantities(records, Path(folder), as_picture=True)
        wrong_midline(records, Path(folder))
    named_cases()
    real_recordings()


if __name__ == "__main__":
    main()
