"""Calls, recall and distance error through DETR, on rendered rides that were never tuned to."""

import tempfile
from pathlib import Path

import numpy as np

from drafting_ros.evaluation.trials import TRIALS, hold_trial

SEEDS = (8101, 8102)


def main() -> None:
    print(
        "| trial | rides | right calls | wrong calls | recall | mean error (m) | identity faults |\n"
        + "|---" * 7
        + "|"
    )
    errors_m, found, expected = [], 0, 0
    for name in TRIALS:
        with tempfile.TemporaryDirectory() as out:
            outcomes = [hold_trial(name, seed + 10 * list(TRIALS).index(name), Path(out)) for seed in SEEDS]
        errors = [error for outcome in outcomes for error in outcome.score.errors_m()]
        hits, due = (
            sum(getattr(outcome.score, part) for outcome in outcomes) for part in ("found", "expected")
        )
        offences, right, wrong, faults = (
            sum(getattr(outcome, part) for outcome in outcomes)
            for part in ("offences", "right_calls", "wrong_calls", "identity_faults")
        )
        measured = f"{hits / due:.1%} | {np.mean([abs(error) for error, _ in errors]):.2f}" if due else " | "
        print(
            f"| {name} | {len(outcomes)} | {right} of {offences} | {wrong} | {measured} | {faults} |",
            flush=True,
        )
        errors_m, found, expected = errors_m + errors, found + hits, expected + due
    error_m, sigma_m = np.array(errors_m).T
    print(f"\nAll rides: recall {found / expected:.1%}, mean error {np.abs(error_m).mean():.2f} m, ", end="")
    print(f"{np.mean(np.abs(error_m) < 2 * sigma_m):.1%} of errors within two sigma.")
