"""A scenario as files: the video, its calibration and the truth."""

import csv
import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from drafting_ros.settings import Mount
from drafting_ros.simulation.scenario import Lidar, Scenario, Truth
from sport_core.boxes import Box
from sport_core.camera import save_camera
from sport_core.models.store import cache_folder
from sport_core.results import progress, result_folder
from sport_core.video import VideoWriter

if TYPE_CHECKING:
    from drafting_ros.simulation.renderer import Renderer

LIDAR = "lidar"
TRUTH_COLUMNS = ["frame", "actor", "kind", "range_m", "lateral_m", "distance_m", "visible"]


@dataclass(frozen=True)
class Film:
    scenario: Scenario
    folder: Path

    @property
    def video(self) -> Path:
        return self.folder / "ride.mp4"

    @property
    def camera_file(self) -> Path:
        return self.folder / "camera.yaml"

    @property
    def scans(self) -> Path:
        return self.folder / LIDAR

    @property
    def mount(self) -> Mount:
        """As it was measured before the start."""
        true = self.scenario.model_dump(include=set(Mount.model_fields))
        return Mount(**true | {"tilt_deg": self.scenario.tilt_deg + self.scenario.tilt_error_deg})

    def truth(self) -> list[list[Truth]]:
        """Who is in each frame."""
        frames: list[list[Truth]] = [[] for _ in range(self.scenario.frame_count)]
        with (self.folder / "truth.csv").open(encoding="utf-8", newline="") as file:
            for frame, actor, kind, *rest in list(csv.reader(file))[1:]:
                range_m, lateral_m, distance_m, visible, *edges = map(float, rest)
                frames[int(frame)].append(
                    Truth(int(actor), kind, range_m, lateral_m, distance_m, visible, Box(*edges))
                )
        return frames


def shoot(scenario: Scenario, folder: Path, inputs: Sequence[Path] = ()) -> Film:
    from drafting_ros.simulation.renderer import Renderer  # numba is slow to import

    renderer = Renderer(scenario)
    bits_per_s = round(scenario.bits_per_pixel * scenario.width_px * scenario.height_px * scenario.rate_hz)
    with (
        result_folder(folder, inputs) as work,
        closing(VideoWriter(work / "ride.mp4", scenario.rate_hz, bits_per_s)) as video,
        (work / "truth.csv").open("w", encoding="utf-8", newline="") as file,
    ):
        save_camera(renderer.camera, work / "camera.yaml")
        table = csv.writer(file)
        table.writerow([*TRUTH_COLUMNS, *(edge.name for edge in fields(Box))])
        for index in progress(range(scenario.frame_count), scenario.frame_count, "rendering"):
            frame, truths = renderer.render(index)
            video.write(frame.stamp_ns, frame.picture.bgr)
            for actor, kind, *numbers, box in map(astuple, truths):
                table.writerow([index, actor, kind, *(round(number, 3) for number in (*numbers, *box))])
        if scenario.lidar:
            _record_scans(renderer, scenario.lidar, work / LIDAR)
    return Film(scenario, folder)


def _record_scans(renderer: "Renderer", lidar: Lidar, bag: Path) -> None:
    from drafting_ros.lidar.scans import CLOUD, encode_cloud
    from drafting_ros.simulation.lidar import Scanner
    from sport_core.bags import BagWriter, Record

    with closing(BagWriter(bag)) as writer:
        for scan in progress(Scanner(renderer, lidar), None, "scanning", "scans"):
            writer.write(Record("/velodyne_points", scan.stamp_ns, encode_cloud(scan)), CLOUD)


def cached(scenario: Scenario) -> Film:
    """The film, rendered only if this scenario has not been rendered by this renderer before."""
    digest = hashlib.sha256(scenario.model_dump_json().encode())
    for name in ("figures", "raster", "renderer", "road", "shadows", *[LIDAR] * bool(scenario.lidar)):
        digest.update(Path(__file__).with_name(f"{name}.py").read_bytes())
    film = Film(scenario, cache_folder() / "rides" / digest.hexdigest()[:16])
    film.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(film.folder.with_suffix(".lock")):
        return film if film.video.exists() else shoot(scenario, film.folder)
