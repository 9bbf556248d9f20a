"""Keeps a ride's verdicts for its tables and plots. Rows go to disk, so memory stays flat."""

import statistics
import struct
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from drafting_ros.observations import UNCONFIRMED, UNKNOWN, Call, Stay, Verdicts
from drafting_ros.verdict.judge import LONGEST_DROPOUT_NS
from drafting_ros.verdict.paper import STAMP_SLACK_NS
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.tables import write_table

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
    "shared_sigma_m": "%.3f",
    "lateral_sigma_m": "%.3f",
}
RIDER = list(COLUMNS).index("rider")
ROW = struct.Struct(f"{len(COLUMNS)}d")
BLOCK_ROWS = 20_000
PLOTTED_POINTS = 900
GAP_IN_PERIODS = 2.5
LONGEST_PERIOD_NS = LONGEST_DROPOUT_NS + STAMP_SLACK_NS
LOST_FRAMES = "lost frames"
TABLES = {
    "riders": [
        "rider",
        "first_s",
        "last_s",
        "closest_m",
        "longest_stay_s",
        "in_zone_s",
        "probability",
        "calls",
    ],
    "stays": ["rider", "start_s", "end_s", "entered", "left"],
    "violations": [
        "rider",
        "start_s",
        "decided_s",
        "probability",
        "offence",
        "entered",
        "speed_m_s",
        "caveat",
    ],
    "unjudged": ["start_s", "end_s", "exempt", "cause"],
}


class Span(NamedTuple):
    """A time in which nobody was judged: unknown, unless it is exempt."""

    start_s: float
    end_s: float
    exempt: bool
    cause: str


@dataclass
class RiderRecord:
    rider: int
    first_s: float
    last_s: float = 0.0
    closest_m: float = np.inf
    longest_stay_s: float = 0.0
    in_zone_s: float = 0.0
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
    def __init__(self, zero_ns: int | None = None, names: Mapping[int, object] | None = None) -> None:
        """Times count from `zero_ns`, or else the first frame. With `names` the riders are a sensor's."""
        self.frames = 0
        self.unjudged: list[Span] = []
        self.violations: list[dict[str, Any]] = []
        self._zero_ns, self._names = zero_ns, names
        self._records: dict[int, RiderRecord] = {}
        self._stays: dict[tuple[int, int], Stay] = {}
        self._rows = tempfile.TemporaryFile()  # noqa: SIM115
        self._first_ns = 0
        self._last: Verdicts | None = None
        self._periods_ns: deque[int] = deque(maxlen=15)

    def close(self) -> None:
        self._rows.close()

    def name(self, rider: int) -> object:
        return self._names[rider] if self._names else rider

    def add(self, verdicts: Verdicts) -> None:
        if self._last is None:
            self._first_ns = verdicts.stamp_ns
        else:
            self._account_for_interval(self._last, verdicts)
        self._last = verdicts
        self.frames += 1
        time_s = self.time_s(verdicts.stamp_ns)
        for verdict in verdicts.verdicts:
            gap, box = verdict.gap, verdict.gap.box
            if verdict.state == UNKNOWN:
                continue
            metres = gap.range_m, gap.lateral_m, gap.distance_m, gap.sigma_m
            pixels = box.left_px, box.top_px, box.width_px, box.height_px
            errors_m = gap.shared_sigma_m, gap.lateral_sigma_m
            self._rows.write(
                ROW.pack(time_s, verdicts.frame, gap.rider, *metres, verdict.probability, *pixels, *errors_m)
            )
            record = self._records.get(gap.rider) or self._records.setdefault(
                gap.rider, RiderRecord(gap.rider, time_s)
            )
            record.last_s, record.confirmed = time_s, gap.kind != UNCONFIRMED
            record.frames += 1
            record.confirmed_frames += record.confirmed
            record.closest_m = min(record.closest_m, gap.distance_m)
            record.probability = max(record.probability, verdict.probability)
            if stay := verdict.stay:
                self._stays[stay.rider, stay.start_ns] = stay
        for stay in verdicts.ended:
            self._stays[stay.rider, stay.start_ns] = stay
        for call in verdicts.calls:
            self._records[call.rider].calls += 1
            self.violations.append(self.violation(call))

    def violation(self, call: Call) -> dict[str, Any]:
        return {
            "rider": self.name(call.rider),
            "start_s": round(self.time_s(call.start_ns), 3),
            "decided_s": round(self.time_s(call.decided_ns), 3),
            "probability": round(call.probability, 4),
            "offence": call.offence,
            "entered": call.entered,
            "speed_m_s": None if call.speed_m_s is None else round(call.speed_m_s, 1),
            "caveat": call.caveat or None,
        }

    def time_s(self, stamp_ns: int) -> float:
        return to_s(stamp_ns - (self._first_ns if self._zero_ns is None else self._zero_ns))

    def _period_ns(self) -> int:
        return statistics.median_low(self._periods_ns) if self._periods_ns else 0

    def _account_for_interval(self, before: Verdicts, now: Verdicts) -> None:
        """Time is unknown where the picture was faulty, or frames were dropped or never taken."""
        interval_ns, period_ns = now.stamp_ns - before.stamp_ns, self._period_ns()
        longest_ns = min(GAP_IN_PERIODS * period_ns or np.inf, LONGEST_PERIOD_NS)
        if self._names:  # a sensor's riders each report at their own times
            longest_ns = LONGEST_DROPOUT_NS + min(period_ns, LONGEST_PERIOD_NS)
        lost = now.frame > before.frame + 1 or interval_ns > longest_ns
        self._periods_ns.append(interval_ns // max(now.frame - before.frame, 1))
        until_ns = (
            before.stamp_ns + min(self._period_ns(), LONGEST_PERIOD_NS, interval_ns) if lost else now.stamp_ns
        )
        if cause := before.fault or before.exemption:
            self._leave_unjudged(before.stamp_ns, until_ns, not before.fault, cause)
        if lost:
            self._leave_unjudged(until_ns, now.stamp_ns, False, LOST_FRAMES)

    def _leave_unjudged(self, start_ns: int, end_ns: int, exempt: bool, cause: str) -> None:
        span = Span(round(self.time_s(start_ns), 4), round(self.time_s(end_ns), 4), exempt, cause)
        if self.unjudged and self.unjudged[-1][1:] == (span.start_s, exempt, cause):
            span = span._replace(start_s=self.unjudged.pop().start_s)
        self.unjudged.append(span)

    @property
    def duration_s(self) -> float:
        return to_s(self._last.stamp_ns + self._period_ns() - self._first_ns) if self._last else 0.0

    def unjudged_s(self, exempt: bool) -> float:
        last = self._last
        ends_so = last is not None and bool(last.fault or last.exemption) and exempt != bool(last.fault)
        spans_s = sum(span.end_s - span.start_s for span in self.unjudged if span.exempt == exempt)
        return spans_s + ends_so * to_s(self._period_ns())

    @property
    def riders(self) -> list[RiderRecord]:
        for record in self._records.values():
            record.longest_stay_s = record.in_zone_s = 0.0
        for stay in self._stays.values():
            if record_of := self._records.get(stay.rider):
                record_of.in_zone_s += (length_s := to_s(stay.end_ns - stay.start_ns))
                record_of.longest_stay_s = max(record_of.longest_stay_s, length_s)
        return [record for record in self._records.values() if record.is_rider]

    @property
    def stays(self) -> list[dict[str, Any]]:
        """`left` is None for one that lasts to the end."""
        return [
            {
                "rider": self.name(stay.rider),
                "start_s": round(self.time_s(stay.start_ns), 3),
                "end_s": round(self.time_s(stay.end_ns), 3),
                "entered": stay.entered,
                "left": stay.left or None,
            }
            for stay in self._stays.values()
            if stay.rider in self._records and self._records[stay.rider].is_rider
        ]

    def _blocks(self) -> Iterator[Floats]:
        self._rows.seek(0)
        while data := self._rows.read(BLOCK_ROWS * ROW.size):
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

    def write_distances(self, folder: Path, riders: list[int]) -> None:
        with (folder / "distances.csv").open("w", encoding="utf-8", newline="") as file:
            file.write(",".join(COLUMNS) + "\n")
            for block in self._blocks():
                np.savetxt(file, block[np.isin(block[:, RIDER], riders)], list(COLUMNS.values()), ",")

    def write_tables(self, folder: Path) -> None:
        riders = self.riders
        if not self._names:
            self.write_distances(folder, [record.rider for record in riders])
        rounded = ({name: round(value, 3) for name, value in asdict(record).items()} for record in riders)
        rows: dict[str, Any] = {
            "riders": (row | {"rider": self.name(row["rider"])} for row in rounded),
            "stays": self.stays,
            "violations": self.violations,
            "unjudged": (span._asdict() | {"exempt": int(span.exempt)} for span in self.unjudged),
        }
        for name, columns in TABLES.items():
            write_table(folder / f"{name}.csv", columns, rows[name])
