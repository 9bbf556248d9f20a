"""Calls, recall and distance error through DETR, on rendered rides that were never tuned to."""

import tempfile
from pathlib import Path

import numpy as np

from drafting_ros.evaluation.trials import TRIALS, Outcome, hold_trial

SEEDS = (8101, 8102)
HEAD = "| trial | right calls | wrong calls | recall | mean error (m) | within two sigma | identity faults |"


def _row(name: str, outcomes: list[Outcome]) -> str:
    offences, right, wrong, faults = (
        sum(getattr(outcome, part) for outcome in outcomes)
        for part in ("offences", "right_calls", "wrong_calls", "identity_faults")
    )
    found, due = (sum(getattr(outcome.score, part) for outcome in outcomes) for part in ("found", "expected"))
    measured = " | | "
    if due:
        error_m, sigma_m = np.abs([error for outcome in outcomes for error in outcome.score.errors_m()]).T
        measured = f"{found / due:.1%} | {error_m.mean():.2f} | {np.mean(error_m < 2 * sigma_m):.1%}"
    return f"| {name} | {right} of {offences} | {wrong} | {measured} | {faults} |"


def main() -> None:
    print(f"{HEAD}\n{'|---' * 7}|")
    everything = []
    for index, name in enumerate(TRIALS):
        with tempfile.TemporaryDirectory() as out:
            outcomes = [hold_trial(name, seed + 10 * index, Path(out)) for seed in SEEDS]
        print(_row(name, outcomes), flush=True)
        everything += outcomes
    print(_row("all", everything))
    error_m, sigma_m = np.array([error for outcome in everything for error in outcome.score.errors_m()]).T
    print(f"\n{np.mean(np.abs(error_m) < sigma_m):.1%} of errors are within one sigma.")
