"""Ranging against KITTI's tracking labels (Geiger, Lenz and Urtasun, 2012), which are real and from LiDAR."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

from drafting_ros.anatomy import row_inside
from drafting_ros.evaluation.scoring import ERROR_RANGE_M, LEAST_IOU
from drafting_ros.observations import CYCLIST, UNCONFIRMED, Gap, Track, Tracks
from drafting_ros.ranging import paper
from drafting_ros.ranging.ranger import FARTHEST_M, Ranger, edge_before_tyre_m
from drafting_ros.settings import DetectorSettings, Mount, RangingSettings
from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.notation import number_or_nan
from sport_core.pictures import EncodedPicture, Frame
from sport_core.results import progress, versioned
from sport_core.sheet import Sheet

RATE_HZ = 10
SMALLEST_PICTURE_PX = (1224, 370)
MOUNT = Mount(camera_height_m=1.65, tilt_deg=0, offset_m=0)
LABEL_SIGMA_PX = 0.25
FEWEST_RIDERS_TO_FIT = 8
MOST_BYTES, MOST_A_FRAME, LARGEST_VALUE = 50_000_000, 100, 10**7
COLUMNS = ["sequence", "frame", "rider", "true_m", "range_m", "sigma_m", "hhm_m", "wpm_m"]
STORED_SEQUENCES = "0000, 0002, 0004, 0012, 0015 and 0016"


@dataclass(frozen=True)
class Label:
    frame: int
    rider: int
    box: Box
    range_m: float
    """To the nearest edge."""
    scored: bool


@dataclass(frozen=True)
class Recording:
    name: str
    camera: Camera
    labels: list[Label]


@dataclass(frozen=True)
class Heights:
    """What the handlebar-height method and the default each take a rider's height to be."""

    hhm_m: float
    rider_m: float


STORED = Heights(1.74, 1.74)


def read_lens(path: Path) -> Camera:
    rows = (words[1:] for _, words in Sheet(path, MOST_BYTES).words() if words[0].upper()[:2] == "P2")
    p2 = [*map(number_or_nan, next(rows, []))]
    if len(p2) != 12 or not math.isfinite(sum(p2)):
        raise InputError(path, "has no line P2 of twelve numbers")
    return Camera.from_ros(SMALLEST_PICTURE_PX, p2[:3] + p2[4:7] + p2[8:11], "plumb_bob", [], path)


def read_labels(path: Path) -> list[Label]:
    labels = []
    sheet, in_frame = Sheet(path, MOST_BYTES), defaultdict[float, set[float]](set)
    for line, words in sheet.words():
        numbers = [*map(number_or_nan, words[:2] + words[3:17])]
        if (
            len(numbers) < 16
            or not all(abs(n) <= LARGEST_VALUE for n in numbers)
            or numbers[0] % 1
            or numbers[1] % 1
        ):
            raise sheet.error(line, f"not a KITTI tracking label of 17 fields, each within {LARGEST_VALUE:,}")
        frame, rider, truncated, occluded, _, left, top, right, bottom, _, width_m, length_m = numbers[:12]
        z_m, turn = numbers[14:]
        if words[2].lower() == "cyclist" and bottom > top:
            if rider in in_frame[frame]:
                raise sheet.error(line, f"cyclist {rider:.0f} is in frame {frame:.0f} twice")
            if len(in_frame[frame]) == MOST_A_FRAME:
                raise sheet.error(line, f"more than {MOST_A_FRAME} cyclists in one frame")
            in_frame[frame].add(rider)
            range_m = z_m - (abs(math.sin(turn)) * length_m + abs(math.cos(turn)) * width_m) / 2
            scored = truncated == 0 and occluded <= 1 and ERROR_RANGE_M[0] <= range_m <= ERROR_RANGE_M[1]
            labels.append(Label(int(frame), int(rider), Box(left, top, right, bottom), range_m, scored))
    return labels


def read_kitti(folder: Path) -> list[Recording]:
    if not (files := sorted(f for f in (folder / "label_02").glob("[!.]*") if f.suffix.lower() == ".txt")):
        raise InputError(folder, "has no label_02/*.txt, so it is not laid out as KITTI's tracking set")
    return [Recording(f.stem, read_lens(folder / "calib" / f.name), read_labels(f)) for f in files]


def _from_labels(recording: Recording, rider_m: float) -> dict[tuple[int, int], Gap]:
    """The ranging stage, fed only the boxes."""
    picture, by_frame = Box(0, 0, *recording.camera.size), defaultdict(list)
    for label in recording.labels:
        box = label.box
        head_px, ground_px = (
            row if row_inside(row, picture) else None for row in (box.top_px, box.bottom_px)
        )
        cut = None in (head_px, ground_px)
        by_frame[label.frame].append(
            Track(
                label.rider,
                CYCLIST,
                box,
                box.x_px,
                head_px,
                None,
                ground_px,
                LABEL_SIGMA_PX,
                LABEL_SIGMA_PX,
                cut,
            )
        )
    ranger = Ranger(recording.camera, MOUNT, RangingSettings(rider_height_m=rider_m))
    results = (
        ranger.update(Tracks(to_ns(n / RATE_HZ), n, "", None, tuple(by_frame[n]))) for n in sorted(by_frame)
    )
    # A label's box reaches down to the nearest edge, and not to the tyre's contact behind it.
    return {
        (result.frame, gap.rider): replace(
            gap, range_m=gap.range_m + edge_before_tyre_m(MOUNT.camera_height_m, gap.range_m)
        )
        for result in results
        for gap in result.gaps
    }


def rider_heights(recording: Recording) -> list[Heights]:
    """For each rider, the heights with which they would have been read right."""
    gaps, by_rider = _from_labels(recording, STORED.rider_m), defaultdict(list)
    for label in recording.labels:
        if label.scored and (gap := gaps.get((label.frame, label.rider))):
            hhm_m = label.range_m * label.box.height_px / recording.camera.fy_px
            by_rider[label.rider].append(Heights(hhm_m, STORED.rider_m * label.range_m / gap.range_m))
    return [median_heights(each) for each in by_rider.values()]


def median_heights(heights: Sequence[Heights]) -> Heights:
    return Heights(median(h.hhm_m for h in heights), min(max(median(h.rider_m for h in heights), 1.0), 2.2))


def _from_images(
    folder: Path, recording: Recording, rider_m: float, detector: DetectorSettings
) -> tuple[set[int], dict[tuple[int, int], Gap]]:
    """The frames that have a picture, and the whole pipeline's gap for each label that it finds."""
    from drafting_ros.pipeline import Pipeline, Setup

    files = sorted(f for f in (folder / "image_02" / recording.name).glob("*") if f.stem.isdigit())
    setup, pipeline, gaps = Setup(MOUNT, detector, RangingSettings(rider_height_m=rider_m)), None, {}
    for file in progress(files, len(files), recording.name):
        picture, number = EncodedPicture(file.read_bytes(), file), int(file.stem)
        camera = replace(recording.camera, width_px=picture.size[0], height_px=picture.size[1])
        pipeline = pipeline or Pipeline(camera, setup)
        found = [v.gap for v in pipeline.update(Frame(to_ns(number / RATE_HZ), picture)).verdicts]
        for label in (label for label in recording.labels if label.frame == number):
            best = max(found, key=lambda gap: gap.box.iou(label.box), default=None)
            if best and best.kind != UNCONFIRMED and best.box.iou(label.box) >= LEAST_IOU:
                gaps[number, label.rider] = best
    return {int(file.stem) for file in files}, gaps


def _samples(
    folder: Path, recording: Recording, heights: Heights, detector: DetectorSettings | None
) -> Iterator[dict[str, Any]]:
    if detector:
        frames, gaps = _from_images(folder, recording, heights.rider_m, detector)
    else:
        frames, gaps = {label.frame for label in recording.labels}, _from_labels(recording, heights.rider_m)
    focal_px, horizon_px = recording.camera.fy_px, recording.camera.cy_px
    for label in (label for label in recording.labels if label.scored and label.frame in frames):
        metres: list[float | None] = [label.range_m, None, None, None, None]
        if gap := gaps.get((label.frame, label.rider)):
            hhm_m = paper.handlebar_height_m(focal_px, heights.hhm_m, gap.box.height_px)
            wpm_m = paper.wheel_position_m(focal_px, MOUNT.camera_height_m, 0, horizon_px - gap.box.bottom_px)
            metres[1:] = gap.range_m, gap.sigma_m, hhm_m, min(wpm_m, FARTHEST_M)
        cells = recording.name, label.frame, label.rider, *(value and round(value, 3) for value in metres)
        yield dict(zip(COLUMNS, cells, strict=True))


def evaluate_kitti(
    folder: Path, detector: DetectorSettings | None = None, out: Path | None = None
) -> dict[str, Any]:
    """Without a detector the boxes are the labels'. Each sequence is scored with heights from the others."""
    recordings, samples, stored = read_kitti(folder), [], []
    riders = {recording.name: rider_heights(recording) for recording in recordings}
    for recording in (each for each in recordings if riders[each.name]):
        others = [rider for name, its in riders.items() if name != recording.name for rider in its]
        heights = median_heights(others) if len(others) >= FEWEST_RIDERS_TO_FIT else STORED
        fresh = list(_samples(folder, recording, heights, detector))
        samples += fresh
        stored += [recording.name] * (heights is STORED and bool(fresh))
    if not samples:
        pictured = " with a picture in image_02; or take the boxes from the labels" if detector else ""
        raise InputError(folder, f"has no whole cyclist from 3 to 19 m{pictured}")
    found = [sample for sample in samples if sample["range_m"] is not None]

    def mean(values: list[float]) -> float | None:
        return round(fmean(values), 4) if values else None

    def mae_m(column: str) -> float | None:
        return mean([abs(sample[column] - sample["true_m"]) for sample in found])

    note = f"Too few other riders: {', '.join(stored)} used the heights of KITTI's {STORED_SEQUENCES}."
    summary = {
        **versioned(1),
        "boxes": "detector" if detector else "labels",
        "samples": len(samples),
        "recall": round(len(found) / len(samples), 4),
        "mae_m": mae_m("range_m"),
        "within_2_sigma": mean([abs(s["range_m"] - s["true_m"]) <= 2 * s["sigma_m"] for s in found]),
        "baselines": {name: {"mae_m": mae_m(f"{name}_m")} for name in ("hhm", "wpm")},
        "notes": [note] * bool(stored),
    }
    if out:
        from drafting_ros.evaluation.kitti_report import write_kitti_result  # slow to import

        write_kitti_result(out, summary, samples)
    return summary
