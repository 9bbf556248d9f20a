"""Rowing: what is recovered from simulated camps, mountings and clocks, on seeds of its own."""

import numpy as np
import pandas as pd

from benchmarks.rowing_truth import alignment_errors_s, camp_segments
from rowing_ros.alignment import AlignmentError
from rowing_ros.crews import rank_crews
from rowing_ros.fingerprint import fingerprint
from rowing_ros.gathering import with_boat_sensor
from rowing_ros.outing import analyse
from rowing_ros.settings import CrewSettings, FingerprintSettings, SpeedSettings, StrokeSettings
from rowing_ros.simulation import CAMP, SPEED_PER_ROLL_DEG, SPEED_PER_WATT, camp, on_another_clock, row
from rowing_ros.speed import speed_model

SEED = 5200
PLANTED = {"mean_power_w": SPEED_PER_WATT, "last_roll_recovery_deg": SPEED_PER_ROLL_DEG}


def one_camp(seed):
    races = [analyse(name, race.recording) for name, race in camp(seed).items()]
    table, settings = camp_segments(races), FingerprintSettings(classifier="knn", features=3)
    found = fingerprint(table, settings, []).summary
    shuffled = table.assign(rower=np.random.default_rng(seed).permutation(table["rower"]))
    by_chance = fingerprint(shuffled, settings, []).summary["classifiers"]["knn"]
    model = speed_model(races, SpeedSettings(), []).summary["honest"]
    slopes = {term["feature"]: term["slope"] for term in model["terms"]}
    best = rank_crews(table, CrewSettings(power_margin=1), []).lineups.iloc[0]
    return {
        "the first two picks are the planted traits": set(found["plane"]) == {"catch_deg", "finish_slip_deg"},
        "accuracy with three features, held out": found["classifiers"]["knn"]["honest"]["accuracy"][2],
        "the same with shuffled labels": by_chance["honest"]["accuracy"][2],
        "shuffled, by the paper's protocol": by_chance["paper"]["accuracy"][2],
        "D adapts most": max(found["rowers"], key=lambda rower: rower["adaptation"])["rower"] == "D",
        "A and B rank first": {best["seat1"], best["seat2"]} == {"A", "B"},
        "the speed terms are exactly those planted": set(slopes) == set(PLANTED),
        "error of their slopes": np.mean(
            [abs(slopes.get(name, np.nan) / slope - 1) for name, slope in PLANTED.items()]
        ),
        "speed error over deviation, held out": model["error_share"],
    }


def sensors():
    random, errors_s, miscounts, refused, strangers = np.random.default_rng(SEED), [], 0, 0, 0
    for seed in range(SEED, SEED + 100):
        strokes, rate_spm = int(random.integers(30, 200)), random.uniform(17, 42)
        rowed = row(
            CAMP[:2], strokes, seed, rate_spm=rate_spm, rests_after=[strokes // 2] * (seed % 2)
        ).recording
        miscounts += (
            analyse("", rowed, None, StrokeSettings(strokes_from="boat")).totals["strokes"] != strokes
        )
        try:
            clock = random.uniform(-5000, 5000), 1 + random.uniform(-3e-4, 3e-4)
            errors_s.append(np.abs(alignment_errors_s(rowed, *clock)).max())
        except AlignmentError:
            refused += 1
        try:
            with_boat_sensor(
                rowed, on_another_clock(row(CAMP[:2], strokes, seed + 100, rate_spm=rate_spm).recording, 0, 1)
            )
            strangers += 1
        except AlignmentError:
            pass
    median_ms, worst_ms = 1000 * np.quantile(errors_s, [0.5, 1])
    print("\n100 outings at 17 to 42 a minute, with the sensor at any angle:\n")
    print(f"- miscounted from acceleration alone: {miscounts}")
    print(f"- clocks: median {median_ms:.0f} ms, worst {worst_ms:.0f} ms, {refused} refused")
    print(f"- sensors from other outings that were taken for the boat's own: {strangers}")


def main():
    camps = pd.DataFrame(map(one_camp, range(SEED, SEED + 20))).astype(float)
    print("| in 20 camps | mean | least | most |\n|---|---|---|---|")
    for name, values in camps.items():
        print(f"| {name} | {values.mean():.1%} | {values.min():.1%} | {values.max():.1%} |")
    sensors()
