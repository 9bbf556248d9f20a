"""The verdict alone, on a table of distances from any sensor."""

import math
from array import array
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

import numpy as np

from drafting_ros import provenance
from drafting_ros.ledger import Ledger
from drafting_ros.observations import CYCLIST, Gap, Gaps, Leader
from drafting_ros.rules import load_rule
from drafting_ros.settings import SensorSettings, VerdictSettings
from drafting_ros.summary import Summary, outdated, publish, summarise
from drafting_ros.verdict.judge import Judge
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.results import progress, result_folder
from sport_core.tables import Table

REQUIRED = ("rider", "time_s", "distance_m", "sigma_m")
OPTIONAL = ("lateral_m", "lateral_sigma_m", "shared_sigma_m", "speed_m_s")
LATERAL_SIGMA_M, LEAST_SIGMA_M = 0.1, 1e-3
LARGEST = {"time_s": 4e9, "distance_m": 1e5, "sigma_m": 1e5, "lateral_m": 1e5, "speed_m_s": 100}
SLOWEST_PERIOD_S = 1.9
NO_BOX = Box(0, 0, 0, 0)
BLOCK_ROWS = 20_000


def read_distances(path: Path) -> tuple[dict[str, Floats], list[object]]:
    """Columns in the order of time, and the riders' names. A row without a distance is no sample."""
    table = Table(path, REQUIRED, OPTIONAL)
    values, riders, number = array("d"), dict[str, int](), table.number
    for rider, *cells in table:
        row = [*map(number, cells)]
        if not math.isnan(row[1]):
            if not (rider := rider.strip()) or math.isnan(row[0]) or not row[2] >= 0:
                raise table.error("a distance needs its rider, its time and a sigma of 0 or more")
            values.append(riders.setdefault(rider, len(riders)))
            values.extend(row)
    if not values:
        raise InputError(path, "holds no distances")
    rows = np.frombuffer(values).reshape(-1, len(table.columns))
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
    repeats = np.flatnonzero((rows[1:, :2] == rows[:-1, :2]).all(axis=1))
    if len(clashes := repeats[rows[repeats, 2] != rows[repeats + 1, 2]]):
        rider, time_s = list(riders)[int(rows[clashes[0], 0])], rows[clashes[0], 1]
        raise InputError(path, f"rider {rider} has two distances at {time_s:.10g} s")
    columns = dict(zip(table.columns, np.delete(rows, repeats, axis=0).T, strict=True))
    for name, column in columns.items():
        if (np.abs(column) > LARGEST.get(name, 1e9)).any():
            raise InputError(
                path, f"{name} reaches {np.nanmax(np.abs(column)):g}; is it in the unit of its name?"
            )
    return columns, _names(list(riders))


def _names(texts: list[str]) -> list[object]:
    """Numbers where all are, unless that would make two riders one."""
    whole = [text.removesuffix(".0") for text in texts]
    if all(text.isascii() and text.isdigit() and len(text) < 16 for text in whole):
        numbers: list[object] = [int(text) for text in whole]
        if len(set(numbers)) == len(texts):
            return numbers
    return list(texts)


def _period_s(columns: dict[str, Floats]) -> float:
    order = np.argsort(columns["rider"], kind="stable")
    steps_s = np.diff(columns["time_s"][order])[np.diff(columns["rider"][order]) == 0]
    return float(np.median(steps_s)) if len(steps_s) else 0.0


def _frames(columns: dict[str, Floats], sensor: SensorSettings) -> Iterator[Gaps]:
    distance_m, sigma_m = columns["distance_m"], np.maximum(columns["sigma_m"], LEAST_SIGMA_M)
    range_m, absent = distance_m - sensor.offset_m, np.full(len(distance_m), np.nan)
    if "shared_sigma_m" in columns and "scale_sigma" not in sensor.model_fields_set:
        shared_m = np.fmin(np.abs(columns["shared_sigma_m"]), sigma_m)
    else:
        shared_m = sensor.scale_sigma * np.abs(range_m) * (sensor.method != "paper")
        sigma_m = np.hypot(sigma_m, shared_m)
    lateral_m = columns.get("lateral_m", np.zeros(len(distance_m)))
    lateral_sigma_m = np.maximum(
        np.nan_to_num(columns.get("lateral_sigma_m", absent), nan=LATERAL_SIGMA_M), LEAST_SIGMA_M
    )
    leading = columns["time_s"], columns.get("speed_m_s", absent), columns["rider"]
    table = np.column_stack([*leading, range_m, lateral_m, distance_m, sigma_m, lateral_sigma_m, shared_m])
    rows = (
        row
        for start in range(0, len(table), BLOCK_ROWS)
        for row in table[start : start + BLOCK_ROWS].tolist()
    )
    unknown = Leader()
    for frame, (time_s, group) in enumerate(
        groupby(progress(rows, len(table), "judging", "rows"), lambda r: r[0])
    ):
        together = list(group)
        gaps = tuple(Gap(int(row[2]), CYCLIST, NO_BOX, *row[3:]) for row in together)
        speed_m_s = together[0][1]
        yield Gaps(
            to_ns(time_s), frame, "", gaps, unknown if math.isnan(speed_m_s) else Leader(abs(speed_m_s))
        )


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
    period_s, paper_period_s = _period_s(columns), verdict.paper_period_s(sensor.method)
    if paper_period_s:
        paper_period_s = round(period_s * max(round(paper_period_s / period_s), 1), 6) if period_s else 1.0
    elif period_s > SLOWEST_PERIOD_S:
        raise InputError(path, f"its samples are {period_s:g} s apart; an unbroken stay needs one a second")

    used = {"method": sensor.method, "offset_m": sensor.offset_m, **provenance.of_verdict(paper_period_s)}
    if not paper_period_s and ("shared_sigma_m" not in columns or "scale_sigma" in sensor.model_fields_set):
        assumed = [name for name in ["scale_sigma"] if name not in sensor.model_fields_set]
        used |= {"scale_sigma": sensor.scale_sigma, provenance.ASSUMED: assumed}
    judge = Judge(rule, paper_period_s, zero_ns=0, together="lateral_m" in columns)
    with closing(Ledger(0, dict(enumerate(names)))) as ledger:
        for gaps in _frames(columns, sensor):
            ledger.add(judge.update(gaps))
        summary = summarise(path, ledger, rule, used, [])
        if out:
            with result_folder(out, [path, Path(verdict.rule)], outdated) as folder:
                publish(folder, summary, ledger, rule)
    return summary
