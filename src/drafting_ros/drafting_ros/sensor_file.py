"""The verdict alone, on a table of distances from any sensor."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import groupby
from pathlib import Path

import numpy as np

from drafting_ros import provenance
from drafting_ros.distance_table import read_distances
from drafting_ros.ledger import Ledger
from drafting_ros.observations import CYCLIST, NO_BOX, Gap, Gaps, Leader
from drafting_ros.rules import load_rule
from drafting_ros.settings import SensorSettings, VerdictSettings
from drafting_ros.summary import publish, summarise
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.history import Burst, bin_of
from drafting_ros.verdict.judge import Judge
from sport_core.camera import Floats
from sport_core.clock import NS_PER_S, to_ns
from sport_core.errors import InputError
from sport_core.results import Summary, progress, result_folder

LATERAL_SIGMA_M, LEAST_SIGMA_M = 0.1, 1e-3
SLOWEST_PERIOD_S = {"fused": 1.2, "paper": 10.0}
MOST_TOGETHER = 100
BLOCK_ROWS = 20_000


def _steps(columns: Mapping[str, Floats], values: Floats) -> Floats:
    """From each rider's sample before; 0 for their first."""
    return np.append(0, np.abs(np.diff(values)) * (np.diff(columns["rider"]) == 0))


def _samples(columns: Mapping[str, Floats], sensor: SensorSettings) -> Floats:
    """A row for each of: the speed, the fields of a `Gap` from its range on, and those of a `Burst`."""
    distance_m, sigma_m = columns["distance_m"], np.maximum(columns["sigma_m"], LEAST_SIGMA_M)
    range_m, absent = distance_m - sensor.offset_m, np.full(len(distance_m), np.nan)
    if "shared_sigma_m" in columns and "scale_sigma" not in sensor.model_fields_set:
        shared_m = np.fmin(np.abs(columns["shared_sigma_m"]), sigma_m)
    else:
        shared_m = sensor.scale_sigma * np.abs(range_m) * (sensor.method != "paper")
        sigma_m = np.hypot(sigma_m, shared_m)
    lateral_m = columns.get("lateral_m", np.zeros(len(distance_m)))
    lateral_sigma_m = np.nan_to_num(columns.get("lateral_sigma_m", absent), nan=LATERAL_SIGMA_M)
    gap = range_m, lateral_m, distance_m, sigma_m, np.maximum(lateral_sigma_m, LEAST_SIGMA_M), shared_m
    steps = np.nan_to_num([_steps(columns, values) for values in (columns["time_s"], distance_m, lateral_m)])
    return np.array(
        [np.abs(columns.get("speed_m_s", absent)), *gap, *steps * (steps[0] < 2 * SLOWEST_PERIOD_S["fused"])]
    )


def _frames(columns: Mapping[str, Floats], sensor: SensorSettings) -> Iterator[tuple[Gaps, dict[int, Burst]]]:
    """The default verdict averages over bins, which is far quicker done here for all at once."""
    samples, riders = _samples(columns, sensor), columns["rider"].astype(int)
    stamps_ns = np.round(columns["time_s"] * NS_PER_S).astype(np.int64)
    opens = np.append(
        True, (np.diff(riders) != 0) | (np.diff(bin_of(stamps_ns)) != 0) | (sensor.method == "paper")
    )
    firsts = np.flatnonzero(opens)
    counts = np.diff(firsts, append=len(riders))
    means = (np.add.reduceat(samples, firsts, axis=1) / counts).T
    keys = np.column_stack([stamps_ns[firsts], riders[firsts], stamps_ns[firsts + counts - 1]])
    order = np.argsort(keys[:, 0], kind="stable")
    blocks = (order[start : start + BLOCK_ROWS] for start in range(0, len(order), BLOCK_ROWS))
    rows = (row for block in blocks for row in zip(keys[block].tolist(), means[block].tolist(), strict=True))
    frames = groupby(progress(rows, len(order), "judging", "rows"), lambda row: row[0][0])
    for frame, (stamp_ns, group) in enumerate(frames):
        gaps, bursts = [], {}
        for (_, rider, last_ns), mean in group:
            gaps.append(Gap(rider, CYCLIST, NO_BOX, *mean[1:7]))
            bursts[rider] = Burst(last_ns, *mean[7:])
        yield Gaps(stamp_ns, frame, "", tuple(gaps), Leader(None if math.isnan(mean[0]) else mean[0])), bursts


def judge_file(
    path: Path,
    out: Path | None = None,
    verdict: VerdictSettings | None = None,
    sensor: SensorSettings | None = None,
) -> Summary:
    """Times stay on the file's own clock. With `out`, the tables and report are written too."""
    verdict, sensor = verdict or VerdictSettings(), sensor or SensorSettings()
    rule = load_rule(verdict.rule)
    columns, names = read_distances(path)
    steps_s, paper_period_s = _steps(columns, columns["time_s"]), verdict.paper_period_s(sensor.method)
    period_s = float(np.median(steps_s[steps_s > 0])) if steps_s.any() else 0.0
    times_s, at_once = np.unique(columns["time_s"], return_counts=True)
    if period_s > SLOWEST_PERIOD_S[sensor.method]:
        raise InputError(path, f"its samples are {period_s:g} s apart, too far to show an unbroken stay")
    if "lateral_m" in columns and at_once.max() > MOST_TOGETHER:
        raise InputError(path, f"has more than {MOST_TOGETHER} riders behind one bike at once")
    if paper_period_s:
        paper_period_s = round(period_s * max(round(paper_period_s / period_s), 1), 6) if period_s else 1.0

    used = {"method": sensor.method, "offset_m": sensor.offset_m, **provenance.of_verdict(paper_period_s)}
    if not paper_period_s and ("shared_sigma_m" not in columns or "scale_sigma" in sensor.model_fields_set):
        assumed = [name for name in ["scale_sigma"] if name not in sensor.model_fields_set]
        used |= {"scale_sigma": sensor.scale_sigma, provenance.ASSUMED: assumed}
    together = "lateral_m" in columns
    judge = Judge(Terms(rule, paper_period_s, 0, to_ns(period_s), together, calls_only=not out))
    with closing(Ledger(0, dict(enumerate(names)))) as ledger:
        for gaps, bursts in _frames(columns, sensor):
            ledger.add(judge.update(gaps, bursts))
        extent = {"frames": len(times_s), "duration_s": round(float(times_s[-1] - times_s[0]) + period_s, 3)}
        summary = summarise(path, ledger, rule, used, []) | extent
        if out:
            with result_folder(out, [path, Path(verdict.rule)]) as folder:
                publish(folder, summary, ledger, rule)
    return summary
