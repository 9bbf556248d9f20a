"""The detection stage."""

from dataclasses import replace
from pathlib import Path

from drafting_ros.anatomy import whole_spot
from drafting_ros.detection.pairing import LEAST_VEHICLE_SCORE, Vocabulary, merge, pair
from drafting_ros.detection.planner import Appetite, Look, Planner
from drafting_ros.observations import Detection, Detections
from drafting_ros.settings import DetectorSettings, Mount
from sport_core.boxes import Box
from sport_core.camera import Camera
from sport_core.models.objects import ObjectDetector
from sport_core.pictures import Frame

APPETITES = {
    "detr": Appetite(
        sweep_rider_px=46,
        measurable_rider_px=100,
        close_up_rider_px=215,
        overhead_px=15_000,
        budget_px_per_s=420_000,
        least_score=0.7,
    ),
    "ultralytics": Appetite(
        sweep_rider_px=64,
        measurable_rider_px=48,
        close_up_rider_px=150,
        overhead_px=10_000,
        budget_px_per_s=900_000,
        least_score=0.3,
    ),
}
JETSON_RELEASE = Path("/etc/nv_tegra_release")
SMALLEST_BELIEVED = 0.7  # of a sweep's rider; below it DETR sees crowds that are not there
BOX_SIGMA_NETWORK_PX = 2.5
CROP_EDGE_NETWORK_PX = 3.0


def load_network(settings: DetectorSettings) -> ObjectDetector:
    model = settings.model
    if model == "auto":
        model = "yolo11n" if JETSON_RELEASE.exists() else "detr"
    network = ObjectDetector(model, settings.runtime, settings.threads)
    Vocabulary.of(network.card.classes, model)
    return network


class Detector:
    def __init__(
        self, network: ObjectDetector, camera: Camera, mount: Mount, settings: DetectorSettings
    ) -> None:
        self._network = network
        self._words = Vocabulary.of(network.card.classes, settings.model)
        self._appetite = APPETITES[network.card.family]
        self.knows_bicycles = bool(self._words.bicycle)
        self._planner = Planner(camera, mount, self._appetite, settings.search_effort, self.knows_bicycles)

    def search(self, frame: Frame, index: int) -> Detections:
        """Most frames are not searched at all, and their pixels are not touched."""
        regions, detections = [], []
        self._planner.begin(frame.stamp_ns, index)
        while look := self._planner.next_look(frame.stamp_ns):
            found = self._examine(frame, look)
            partial = [d for d in found if _cut_by_crop(d.box, look, frame.picture.box)]
            whole = [d for d in found if d not in partial]
            self._planner.learn(frame.stamp_ns, look, whole, partial)
            regions.append(look.region)
            detections += whole
        return Detections(frame.stamp_ns, index, self.knows_bicycles, tuple(regions), merge(detections))

    def _examine(self, frame: Frame, look: Look) -> list[Detection]:
        found = self._network.find(
            frame.picture, look.region, look.scale, self._words.labels, LEAST_VEHICLE_SCORE
        )
        sigma_px = max(BOX_SIGMA_NETWORK_PX / look.scale, 0.8)
        detections = []
        for detection in pair(found, self._words, self._appetite.least_score, sigma_px):
            rider_px = whole_spot(detection).size_px * look.scale
            if rider_px >= SMALLEST_BELIEVED * self._appetite.sweep_rider_px:
                detections.append(replace(detection, coarse=rider_px < self._appetite.measurable_rider_px))
        return detections


def _cut_by_crop(box: Box, look: Look, picture: Box) -> bool:
    crop, margin_px = look.region, CROP_EDGE_NETWORK_PX / look.scale
    return (
        (crop.left_px > picture.left_px and box.left_px < crop.left_px + margin_px)
        or (crop.top_px > picture.top_px and box.top_px < crop.top_px + margin_px)
        or (crop.right_px < picture.right_px and box.right_px > crop.right_px - margin_px)
        or (crop.bottom_px < picture.bottom_px and box.bottom_px > crop.bottom_px - margin_px)
    )
