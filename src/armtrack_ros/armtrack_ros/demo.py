"""A rendered delivery, analysed."""

from dataclasses import replace
from pathlib import Path

from armtrack_ros import body
from armtrack_ros.analysis import track_file, write_analysis
from armtrack_ros.paper.shapes import SHIPPED, ShapeModel
from armtrack_ros.paper.tracking import PaperTracker
from armtrack_ros.pipeline import Method
from armtrack_ros.settings import TrackerSettings
from armtrack_ros.simulation.athlete import Action
from armtrack_ros.simulation.film import FOCAL_PX, Film
from armtrack_ros.summary import summarise
from sport_core.boxes import Box
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import Frame
from sport_core.results import Summary, result_folder

EXTENSION_DEG = 5
FILM = Film(action=Action(extension_deg=EXTENSION_DEG), rate_hz=120)


def with_known_head(film: Film) -> Method:
    """The paper's method, with the renderer in place of a head detector. It needs no network."""

    def heads(frame: Frame) -> list[Box]:
        time_s = to_s(frame.stamp_ns)
        x_px, y_px, depth_m = film.seen(film.athlete.head(time_s), time_s)
        side_px = body.HEAD_HEIGHT * film.athlete.stature_m * FOCAL_PX / depth_m
        return [Box.around(x_px, y_px, side_px, side_px)]

    return Method("paper", lambda: PaperTracker(heads, ShapeModel.load(SHIPPED)))


def demo(out: Path, settings: TrackerSettings) -> Summary:
    try:
        method = Method.load(settings)
    except InputError as error:
        if settings.model_fields_set - {"method"}:
            raise
        note = f"{error}. This demo uses the paper's method instead, and is told where the head is."
        method = replace(with_known_head(FILM), notes=[note])
    with result_folder(out) as work:
        video, reading = FILM.write(work / "delivery.mp4"), FootageSettings()
        clip = track_file(video, reading, method, FILM.athlete.stature_m)
        summary = summarise(clip, video.name, method)
        summary["notes"].append(
            f"This delivery is rendered; its elbow truly straightens by {EXTENSION_DEG} deg."
        )
        write_analysis(work, clip, summary, Footage(video, reading))
    return summary
