"""Calls, recall and distance error through DETR, on rendered rides that were never tuned to."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from drafting_ros.evaluation.trials import TRIALS, Outcome, hold_trial

SEEDS = (8401,)
HEAD = "| trial | right calls | wrong calls | recall | mean error (m) | within two sigma | identity faults |"


def _hold(name: str, seed: int) -> Outcome:
    with tempfile.TemporaryDirectory() as out:
        return hold_trial(name, seed, Path(out))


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
    with ProcessPoolExecutor(len(SEEDS)) as pool:
        held = {
            name: [pool.submit(_hold, name, seed + 10 * n) for seed in SEEDS] for n, name in enumerate(TRIALS)
        }
        for name, futures in held.items():
            everything += (outcomes := [future.result() for future in futures])
            print(_row(name, outcomes), flush=True)
    print(_row("all", everything))
    error_m, sigma_m = np.array([error for outcome in everything for error in outcome.score.errors_m()]).T
    print(f"\n{np.mean(np.abs(error_m) < sigma_m):.1%} of errors are within one sigma.")
