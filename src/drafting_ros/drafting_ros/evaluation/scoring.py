"""Compares a table of distances with a rendered ride's truth."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drafting_ros.simulation.scenario import Truth
from sport_core.boxes import Box

RECALL_RANGE_M = (3.0, 22.0)
ERROR_RANGE_M = (3.0, 19.0)
LEAST_VISIBLE = 0.5
LEAST_IOU = 0.4


@dataclass(frozen=True)
class Sample:
    frame: int
    rider: int
    box: Box
    distance_m: float = np.nan
    sigma_m: float = np.nan


def read_samples(distances: Path) -> Iterator[Sample]:
    with distances.open(encoding="utf-8", newline="") as file:
        for text in csv.DictReader(file):
            row = {name: float(value) for name, value in text.items()}
            left, top = row["left_px"], row["top_px"]
            box = Box(left, top, left + row["width_px"], top + row["height_px"])
            yield Sample(int(row["frame"]), int(row["rider"]), box, row["distance_m"], row["sigma_m"])


@dataclass
class Score:
    """Recall counts cyclists at least half visible. Bands are of the true distance."""

    expected: int = 0
    found: int = 0
    pairs: list[tuple[Sample, Truth]] = field(default_factory=list)
    unmatched: int = 0

    @property
    def recall(self) -> float:
        return self.found / self.expected if self.expected else np.nan

    def errors_m(self) -> list[tuple[float, float]]:
        """Signed error and claimed sigma of each measurement of a cyclist."""
        return [
            (sample.distance_m - truth.distance_m, sample.sigma_m)
            for sample, truth in self.pairs
            if truth.kind == "cyclist" and ERROR_RANGE_M[0] <= truth.distance_m <= ERROR_RANGE_M[1]
        ]

    @property
    def mean_error_m(self) -> float:
        errors = self.errors_m()
        return float(np.mean([abs(error) for error, _ in errors])) if errors else np.nan

    def actors_by_rider(self) -> dict[int, Counter[int]]:
        """For each rider number, the frames that it spent on each actor."""
        actors: dict[int, Counter[int]] = defaultdict(Counter)
        for sample, truth in self.pairs:
            actors[sample.rider][truth.actor] += 1
        return actors


def score(samples: Iterable[Sample], truth: Sequence[Sequence[Truth]]) -> Score:
    by_frame = defaultdict(list)
    for sample in samples:
        by_frame[sample.frame].append(sample)
    result = Score()
    for frame, present in enumerate(truth):
        options = [(s.box.iou(t.box), s, t) for s in by_frame[frame] for t in present]
        matched: dict[int, Sample] = {}
        for iou, sample, actor in sorted(options, key=lambda option: -option[0]):
            if iou >= LEAST_IOU and actor.actor not in matched and sample not in matched.values():
                matched[actor.actor] = sample
                result.pairs.append((sample, actor))
        result.unmatched += len(by_frame[frame]) - len(matched)
        for actor in present:
            in_band = RECALL_RANGE_M[0] <= actor.distance_m <= RECALL_RANGE_M[1]
            if actor.kind == "cyclist" and in_band and actor.visible >= LEAST_VISIBLE:
                result.expected += 1
                result.found += actor.actor in matched
    return result
