"""Average precision on held-out recordings, for the detector alone and with the tracker."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from statistics import fmean
from typing import NamedTuple

import numpy as np

from drafting_ros.detection.detector import Detector
from drafting_ros.observations import CYCLIST
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.training.labels import Recording, bicycle_box
from sport_core.boxes import Box
from sport_core.camera import Floats
from sport_core.models.objects import ObjectDetector

LEAST_IOU = 0.5


class Sighting(NamedTuple):
    """One frame's labels, and the boxes that were found in it with their scores."""

    labels: Sequence[Box]
    found: Sequence[tuple[float, Box]]


def precision_and_recall(sightings: Sequence[Sighting]) -> tuple[Floats, Floats]:
    """After each box, best first. A label is found once; at equal scores the wrong boxes go first."""
    outcomes = []
    for labels, found in sightings:
        left = list(labels)
        for score, box in sorted(found, key=lambda each: -each[0]):
            best = max(left, key=box.iou, default=None)
            outcomes.append((-score, right := best is not None and box.iou(best) >= LEAST_IOU))
            if right and best:
                left.remove(best)
    hits = np.cumsum([right for _, right in sorted(outcomes)], dtype=float)
    return hits / np.arange(1, len(hits) + 1), hits / max(sum(len(each.labels) for each in sightings), 1)


def average_precision(sightings: Sequence[Sighting]) -> float:
    """The area under the envelope of the whole curve, as in PASCAL VOC from 2010."""
    precision, recall = precision_and_recall(sightings)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ np.diff(recall, prepend=0))


def detected(recording: Recording, network: ObjectDetector, setup: Setup) -> Iterable[Sighting]:
    """Each labelled frame is searched in full, with nothing remembered."""
    camera = recording.footage().camera
    for number, frame in recording.labelled_frames():
        search = Detector(network, camera, setup.mount, setup.detector).search(frame, 0)
        yield Sighting(recording.labels[number], [(d.bicycle_score, d.box) for d in search.detections])


def tracked(recording: Recording, network: ObjectDetector, setup: Setup) -> Iterable[Sighting]:
    """As ``analyze`` sees them. A track scores the mean of its detections so far."""
    footage = recording.footage()
    pipeline, scores = Pipeline(footage.camera, setup, network), defaultdict[int, list[float]](list)
    with closing(pipeline.run(footage)) as judged:
        for _, verdicts in judged:
            boxes = {
                track.rider: bicycle_box(track) for track in pipeline.tracks.tracks if track.kind == CYCLIST
            }
            for detection in pipeline.detections:
                for rider, box in boxes.items():
                    scores[rider] += [detection.bicycle_score] * (box.iou(detection.box) >= LEAST_IOU)
            if verdicts.frame in recording.labels:
                found = [(fmean(scores[rider] or [0]), box) for rider, box in boxes.items()]
                yield Sighting(recording.labels[verdicts.frame], found)
