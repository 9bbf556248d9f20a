"""Rowing: agreement with the real files, selection against scikit-learn, and time against length."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.rowing_truth import alignment_errors_s, camp_segments, vendor_errors
from rowing_ros import results
from rowing_ros.features.crew import BOAT, OAR, with_deviations
from rowing_ros.files.recognise import read_recording
from rowing_ros.fingerprint import fingerprint
from rowing_ros.learning.folds import mixed_folds
from rowing_ros.learning.selection import forward_select, predict
from rowing_ros.outing import analyse
from rowing_ros.season import load
from rowing_ros.settings import FileSettings, FingerprintSettings
from rowing_ros.simulation import CAMP, camp, on_another_clock, row, write_plain
from rowing_ros.squad import rower_segments

DATA = Path(__file__).parents[2] / "shared/data/rowing"
SEED = 4100
FLYWHEELS = [
    ("Concept2_RowErg_Session_2000meters", 6, 0.101545, None, "206, 2028.3"),
    ("Merach_R50_510m", 1, 0.105, None, "50, 511.0"),
    ("WRX700_2magnets", 2, 0.72, 32000, "16, 165.6"),
]


def timed(job, *arguments):
    begun = time.process_time()
    result = job(*arguments)
    return result, time.process_time() - begun


def real():
    eight = analyse("eight", read_recording(DATA / "peach_eight/eight_1k.txt"))
    errors = vendor_errors(eight).abs()
    print(
        f"The real eight against PowerLine's {len(errors)} rows:\n\n| error | median | 95% |\n|---|---|---|"
    )
    for name, values in errors.items():
        print(f"| {name} | {values.median():.4f} | {values.quantile(0.95):.4f} |")
    random = np.random.default_rng(SEED)
    clocks = np.column_stack([random.uniform(-5000, 5000, 20), 1 + random.uniform(-1e-3, 1e-3, 20)])
    print()
    for recording in (eight.recording, read_recording(DATA / "peach_trace_only/acht_t20.csv")):
        worst_s = max(np.abs(alignment_errors_s(recording, *clock)).max() for clock in clocks)
        print(f"- {recording.path.name}, 20 offsets and drifts: at worst {1000 * worst_s:.1f} ms")
    for name, per_turn, inertia, drag, expected in FLYWHEELS:
        settings = FileSettings(impulses_per_turn=per_turn, inertia_kg_m2=inertia, drag_factor=drag)
        totals = read_recording(DATA / f"orm_flywheel/{name}.csv", settings).totals
        print(f"- {name}: {totals['strokes']} strokes, {totals['distance_m']:.1f} m (expected {expected})")
    found = fingerprint(rower_segments([eight], None, []), FingerprintSettings(features=3), []).summary
    print("\n| three features name the seat | the paper's protocol | held out |\n|---|---|---|")
    for name, result in found["classifiers"].items():
        print(f"| {name} | {result['paper']['accuracy'][2]:.1%} | {result['honest']['accuracy'][2]:.1%} |")


def selection():
    table = camp_segments([analyse(name, race.recording) for name, race in camp(SEED).items()]).iloc[:496]
    features = table[with_deviations(OAR) + with_deviations(BOAT)]
    values = ((features - features.mean()) / features.std()).to_numpy()
    # Jitter makes the task as hard as the paper's, and breaks the ties that each library settles its own way.
    values = values + np.random.default_rng(SEED).normal(0, 0.5, values.shape)
    labels = np.unique(table["rower"], return_inverse=True)[1]
    folds = mixed_folds(labels, 3)
    forward_select(values[:, :2], labels, folds, 1, "forest")  # compiles
    (ours, _), our_s = timed(forward_select, values, labels, folds, 5)
    selector = SequentialFeatureSelector(KNeighborsClassifier(4), n_features_to_select=5, cv=folds)
    theirs, their_s = timed(selector.fit, values, labels)
    same = sorted(ours) == theirs.get_support(indices=True).tolist()
    print(f"\nSimulated, {values.shape[0]} x {values.shape[1]}:\n")
    print("| job | ours | scikit-learn | ratio | agreement |\n|---|---|---|---|---|")
    picks = "the same picks" if same else "OTHER PICKS"
    print(f"| five picks with kNN | {our_s:.3f} s | {their_s:.2f} s | {their_s / our_s:.0f} | {picks} |")
    (train, test), picked = folds[0], values[:, ours]
    votes, our_s = timed(predict, "forest", picked[train], labels[train], picked[test])
    forest = RandomForestClassifier(300, random_state=0)
    others, their_s = timed(lambda: forest.fit(picked[train], labels[train]).predict(picked[test]))
    alike = f"{np.mean(votes == others):.0%} of votes"
    print(f"| one forest | {our_s:.3f} s | {their_s:.2f} s | {their_s / our_s:.0f} | {alike} |")


def growth():
    print("\nA simulated eight from three CSV files on two clocks, in seconds of CPU:\n")
    print("| minutes | read, align, measure | write | kNN fingerprint | all, a minute |\n" + "|---" * 5 + "|")
    for minutes in (20, 60, 180):
        rowed = row(CAMP * 2, 22 * minutes, SEED, False, 23, range(200, 22 * minutes, 200)).recording
        with TemporaryDirectory() as folder:
            write_plain(Path(folder, "row"), rowed, on_another_clock(rowed, 77.0, 1.00005))
            season, read_s = timed(load, [Path(folder, "row")])
            assert [outing.totals["strokes"] for outing in season.outings] == [22 * minutes]
            write_s = timed(results.analysis, season, Path(folder, "out"))[1]
        knn_s = timed(
            fingerprint, rower_segments(season.outings, None, []), FingerprintSettings(classifier="knn"), []
        )[1]
        each_s = (read_s + write_s + knn_s) / minutes
        print(f"| {minutes} | {read_s:.1f} | {write_s:.1f} | {knn_s:.1f} | {each_s:.3f} |")


def main():
    if DATA.is_dir():
        real()
    selection()
    growth()
