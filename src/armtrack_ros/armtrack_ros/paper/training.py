"""``train``: a shape model from a user's contours, or from the renderer's."""

from pathlib import Path

import numpy as np

from armtrack_ros.paper.shapes import JOINT_PAIRS, LANDMARKS, SHIPPED, Shape, ShapeModel
from armtrack_ros.simulation.athlete import Action
from armtrack_ros.simulation.film import FOCAL_PX, Film
from sport_core.errors import InputError
from sport_core.plots import INK, UNKNOWN, Axis, Figure, Plot
from sport_core.report import write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.sheet import Sheet
from sport_core.tables import Table

COLUMNS = [f"{axis}{number}_px" for number in range(1, LANDMARKS + 1) for axis in "xy"]
MOST_BYTES = 20_000_000
FEWEST_CONTOURS, PICTURED_MODES = 5, 3
PAGE = Path(__file__).parents[1] / "templates/training.html"
JOINT_STATIONS, RADII_M = (0, 5, 10, 11), (0.06, 0.041, 0.027, 0.032)


def read_contours(path: Path) -> list[Shape]:
    table, contours = Table(Sheet(path, MOST_BYTES), COLUMNS), []
    for row in table.numbers():
        contour = np.array(row).view(complex)
        shoulder, _, wrist = contour[JOINT_PAIRS].mean(axis=1)
        if not abs(contour - shoulder).max() < 5 * abs(wrist - shoulder):
            raise table.error("a landmark is empty, or the wrist lies on the shoulder")
        contours.append(contour)
    if len(contours) < FEWEST_CONTOURS:
        raise InputError(path, f"holds {len(contours)} contours; training needs {FEWEST_CONTOURS}")
    return contours


def rendered_contours(count: int = 100) -> list[Shape]:
    """Of as many athletes, each at some moment with the arm over the shoulder."""
    random, contours, stations = np.random.default_rng(0), [], np.arange(LANDMARKS // 2)
    for seed in range(count):
        film = Film(seed, Action(0, random.exponential(20)), off_side_deg=random.uniform(-30, 30))
        time_s = random.uniform(-0.13, 0.03)
        x_px, y_px, depth_m = film.seen(film.athlete.arm(time_s), time_s).T
        axis = np.interp(stations, JOINT_STATIONS, x_px + 1j * y_px)
        along = np.gradient(axis)
        side = 1j * along / abs(along) * np.interp(stations, JOINT_STATIONS, RADII_M * (FOCAL_PX / depth_m))
        contours.append(np.concatenate([axis - side, (axis + side)[::-1]]))
    return contours


def _modes_plot(model: ShapeModel) -> Figure:
    axes, plots = (Axis(), Axis()), []
    for number, mode in enumerate(np.array(model.modes[:PICTURED_MODES]), 1):
        plots.append(Plot(*axes, f"Mode {number}", to_scale=True))
        for sigmas, colour, label in (
            (-2, UNKNOWN, ""),
            (2, UNKNOWN, "two sigma either way"),
            (0, INK, "mean"),
        ):
            x, y = (model.mean + sigmas * mode).reshape(2, -1)
            plots[-1].line(x, y, colour, label, width_px=1.2, dotted=True)
    return Figure("The model's first modes", *plots)


def train(path: Path | None, out: Path) -> Summary:
    contours = read_contours(path) if path else rendered_contours()
    model = ShapeModel.train(contours)
    summary = versioned(model.format_version, contours=len(contours), modes=len(model.modes))
    with result_folder(out, [path] if path else []) as work:
        (work / SHIPPED.name).write_text(model.model_dump_json() + "\n", encoding="utf-8")
        write_summary(work, summary)
        write_report(PAGE, work / "report.html", summary=summary, modes=_modes_plot(model))
    return summary
