"""Keeps a ride's verdicts for its tables and plots. Rows go to disk, so memory stays flat."""

import csv
import statistics
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drafting_ros.observations import UNCONFIRMED, Call, Verdicts
from drafting_ros.verdict import LONGEST_DROPOUT_NS
from sport_core.camera import Floats
from sport_core.clock import to_s

COLUMNS = {
    "time_s": "%.4f",
    "frame": "%d",
    "rider": "%d",
    "range_m": "%.3f",
    "lateral_m": "%.3f",
    "distance_m": "%.3f",
    "sigma_m": "%.3f",
    "probability": "%.4f",
    "left_px": "%.1f",
    "top_px": "%.1f",
    "width_px": "%.1f",
    "height_px": "%.1f",
}
RIDER = list(COLUMNS).index("rider")
BLOCK_ROWS = 20_000
PLOTTED_POINTS = 900
GAP_IN_PERIODS = 2.5


@dataclass
class RiderRecord:
    rider: int
    first_s: float
    last_s: float = 0.0
    closest_m: float = np.inf
    longest_stay_s: float = 0.0
    probability: float = 0.0
    calls: int = 0
    frames: int = 0
    confirmed_frames: int = 0
    confirmed: bool = False

    @property
    def is_rider(self) -> bool:
        """Decided on the whole track: a rider's rows start before their bicycle first showed."""
        return bool(self.calls) or self.confirmed or 2 * self.confirmed_frames > self.frames


class Ledger:
    def __init__(self) -> None:
        self.frames = 0
        self.unknown: list[list[float]] = []
        self.violations: list[dict[str, float]] = []
        self._records: dict[int, RiderRecord] = {}
        self._rows = tempfile.TemporaryFile()  # noqa: SIM115
        self.first_ns = 0
        self._last: Verdicts | None = None
        self._periods_ns: deque[int] = deque(maxlen=15)

    def close(self) -> None:
        self._rows.close()

    def add(self, verdicts: Verdicts) -> None:
        if self._last is None:
            self.first_ns = verdicts.stamp_ns
        else:
            self._account_for_interval(self._last, verdicts)
        self._last = verdicts
        self.frames += 1
        time_s = self._time_s(verdicts.stamp_ns)
        for verdict in verdicts.verdicts:
            gap, box = verdict.gap, verdict.gap.box
            metres = gap.range_m, gap.lateral_m, gap.distance_m, gap.sigma_m
            pixels = box.left_px, box.top_px, box.width_px, box.height_px
            row = time_s, verdicts.frame, gap.rider, *metres, verdict.probability, *pixels
            self._rows.write(np.array(row).tobytes())
            record = self._records.setdefault(gap.rider, RiderRecord(gap.rider, time_s))
            record.last_s, record.confirmed = time_s, gap.kind != UNCONFIRMED
            record.frames += 1
            record.confirmed_frames += record.confirmed
            record.closest_m = min(record.closest_m, gap.distance_m)
            record.longest_stay_s = max(record.longest_stay_s, verdict.in_zone_s)
            record.probability = max(record.probability, verdict.probability)
        for call in verdicts.calls:
            self._records[call.rider].calls += 1
            self.violations.append(self._violation(call))

    def _violation(self, call: Call) -> dict[str, float]:
        start_s, decided_s = (round(self._time_s(ns), 3) for ns in (call.start_ns, call.decided_ns))
        return {
            "rider": call.rider,
            "start_s": start_s,
            "decided_s": decided_s,
            "probability": round(call.probability, 4),
        }

    def _time_s(self, stamp_ns: int) -> float:
        return to_s(stamp_ns - self.first_ns)

    def _period_ns(self) -> int:
        return statistics.median_low(self._periods_ns) if self._periods_ns else 0

    def _account_for_interval(self, before: Verdicts, now: Verdicts) -> None:
        """Time is unknown where the picture was faulty, or frames were dropped or never taken."""
        interval_ns, period_ns = now.stamp_ns - before.stamp_ns, self._period_ns()
        lost = now.frame > before.frame + 1 or interval_ns > min(
            GAP_IN_PERIODS * period_ns or np.inf, LONGEST_DROPOUT_NS
        )
        self._periods_ns.append(interval_ns // max(now.frame - before.frame, 1))
        if before.fault or lost:
            covered_ns = 0 if before.fault else min(self._period_ns(), LONGEST_DROPOUT_NS, interval_ns)
            start_s, end_s = self._time_s(before.stamp_ns + covered_ns), self._time_s(now.stamp_ns)
            if self.unknown and start_s <= self.unknown[-1][1]:
                self.unknown[-1][1] = end_s
            else:
                self.unknown.append([start_s, end_s])

    @property
    def duration_s(self) -> float:
        return self._time_s(self._last.stamp_ns + self._period_ns()) if self._last else 0.0

    @property
    def unknown_s(self) -> float:
        last_s = to_s(self._period_ns()) if self._last and self._last.fault else 0.0
        return sum(end_s - start_s for start_s, end_s in self.unknown) + last_s

    @property
    def riders(self) -> list[RiderRecord]:
        return [record for record in self._records.values() if record.is_rider]

    def _blocks(self) -> Iterator[Floats]:
        self._rows.seek(0)
        while data := self._rows.read(BLOCK_ROWS * len(COLUMNS) * 8):
            yield np.frombuffer(data).reshape(-1, len(COLUMNS))

    def series(self, riders: list[RiderRecord]) -> dict[int, dict[str, Floats]]:
        """Each rider's columns, thinned enough to plot."""
        parts: dict[int, list[Floats]] = {record.rider: [] for record in riders}
        for block in self._blocks():
            for record in riders:
                rows = block[block[:, RIDER] == record.rider]
                parts[record.rider].append(rows[:: 1 + record.frames // PLOTTED_POINTS].copy())
        return {
            rider: dict(zip(COLUMNS, np.concatenate(rows).T, strict=True)) for rider, rows in parts.items()
        }

    def write_tables(self, folder: Path) -> None:
        riders = self.riders
        with (folder / "distances.csv").open("w", encoding="utf-8", newline="") as file:
            file.write(",".join(COLUMNS) + "\n")
            for block in self._blocks():
                rows = block[np.isin(block[:, RIDER], [record.rider for record in riders])]
                np.savetxt(file, rows, list(COLUMNS.values()), ",")
        names = ["rider", "first_s", "last_s", "closest_m", "longest_stay_s", "probability", "calls"]
        _write_csv(
            folder / "riders.csv", names, [{n: round(getattr(r, n), 3) for n in names} for r in riders]
        )
        _write_csv(
            folder / "violations.csv", ["rider", "start_s", "decided_s", "probability"], self.violations
        )


def _write_csv(path: Path, names: list[str], rows: list[dict[str, float]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
