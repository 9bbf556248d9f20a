"""From photos or a video of a board to a camera file and its report."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drafting_ros.calibration.boards import BoardFinder, View
from drafting_ros.calibration.lens import FEWEST_VIEWS, Fit, fit_lens, warnings
from drafting_ros.report import TEMPLATES
from drafting_ros.settings import BoardSettings
from sport_core.camera import save_camera
from sport_core.clock import to_ns, to_s
from sport_core.errors import InputError
from sport_core.footage import Footage, images_in, is_photo_folder
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import EncodedPicture, Picture
from sport_core.plots import ALERT, EXEMPT, INK, Axis, Figure, Plot
from sport_core.report import write_report
from sport_core.results import Summary, progress, result_folder, versioned, write_summary
from sport_core.tables import write_table
from sport_core.threads import ahead

MOST_SEARCHED, MOST_VIEWS = 150, 60
SHORTEST_STEP_NS = to_ns(0.3)
ODD_SIZE_PX = 2  # editors leave such a rim; the lens is the same
LEAST_MOVE = 0.01  # of the picture's width; a view that repeats another adds confidence and no knowledge
WORST_FOCAL_SIGMA = 0.1


def calibrate_lens(
    source: Path, out: Path, board: BoardSettings, footage_settings: FootageSettings | None = None
) -> Summary:
    finder, skipped = BoardFinder(board.size), dict[str, str]()
    found: list[tuple[tuple[int, int], View]] = []
    pictures = ahead(_pictures(source, footage_settings or FootageSettings(), skipped), 2)
    for name, picture, view in progress(finder.find_all(pictures), None, source.name):
        if view:
            found.append((picture.size, view))
        else:
            skipped[name] = "no board found"
    size = Counter(size for size, _ in found).most_common(1)[0][0] if found else (0, 0)
    views: list[View] = []
    outlines = np.zeros((0, 8))
    for own, view in found:
        if np.abs(np.subtract(own, size)).max() > ODD_SIZE_PX:
            skipped[view.name] = "{}x{}, where most are {}x{}".format(*own, *size)
        elif (np.abs(outlines - _outline(view)).max(axis=1) < LEAST_MOVE * size[0]).any():
            skipped[view.name] = "repeats another view"
        else:
            views.append(view)
            outlines = np.vstack([outlines, _outline(view)])
    if len(views) < FEWEST_VIEWS:
        cause = f"a {board.board} board is in {len(views)} different views, and it takes {FEWEST_VIEWS}"
        raise InputError(source, f"{cause}; count its inner corners")
    views = [
        views[index] for index in np.unique(np.linspace(0, len(views) - 1, MOST_VIEWS).round().astype(int))
    ]
    fit = fit_lens(views, size, board.lens)
    if fit is None or (fit.camera.focal_sigma or 0) > WORST_FOCAL_SIGMA:
        raise InputError(source, "these views do not fix the focal length; slant the board and move it about")
    skipped |= {
        view.name: "the other views contradict it" for view in views if not any(view is v for v in fit.views)
    }
    return _publish(source, out, fit, skipped)


def _outline(view: View) -> np.ndarray:
    along = view.pixels @ np.array([[1, 0, 0.7, 0.7], [0, 1, 0.7, -0.7]])
    return np.append(along.min(axis=0), along.max(axis=0))


def _pictures(
    source: Path, settings: FootageSettings, skipped: dict[str, str]
) -> Iterator[tuple[str, Picture]]:
    if is_photo_folder(source):
        files = images_in(source)
        for file in files[:: 1 + len(files) // (MOST_SEARCHED + 1)]:
            try:
                picture = EncodedPicture.read(file)
                picture.gray  # noqa: B018  (a damaged photo fails only when it is decoded)
            except InputError as error:
                skipped[file.name] = error.cause
            else:
                yield file.name, picture
        return
    footage, first_ns, due_ns = Footage(source, settings), None, 0
    stride, due = (footage.frame_count or 0) // MOST_SEARCHED, 0
    for number, frame in enumerate(footage):
        first_ns = frame.stamp_ns if first_ns is None else first_ns
        if number >= due and (time_ns := frame.stamp_ns - first_ns) >= due_ns:
            due, due_ns = number + stride, time_ns + SHORTEST_STEP_NS
            yield f"{to_s(time_ns):.2f} s", frame.picture


def _publish(source: Path, out: Path, fit: Fit, skipped: dict[str, str]) -> Summary:
    camera = fit.camera
    rows = [
        {
            "view": view.name,
            "corners": len(view.pixels),
            "reprojection_px": round(error_px, 3),
            "skipped": None,
        }
        for view, error_px in zip(fit.views, fit.view_errors_px.tolist(), strict=True)
    ]
    rows += [
        {"view": name, "corners": None, "reprojection_px": None, "skipped": why}
        for name, why in skipped.items()
    ]
    sides = camera.rays([(0, camera.cy_px), (camera.width_px - 1, camera.cy_px)])[:, 0]
    summary = versioned(
        1,
        input=source.absolute().name,
        views=len(fit.views),
        skipped=len(skipped),
        reprojection_px=round(fit.reprojection_px, 3),
        width_px=camera.width_px,
        height_px=camera.height_px,
        lens=camera.model,
        focal_px=round(camera.fy_px, 1),
        focal_sigma=camera.focal_sigma,
        hfov_deg=round(float(np.degrees(np.ptp(np.arctan(sides)))), 1),
        notes=warnings(fit),
    )
    with result_folder(out, [source]) as folder:
        save_camera(camera, folder / "camera.yaml")
        write_table(folder / "views.csv", list(rows[0]), rows)
        write_summary(folder, summary)
        write_report(
            TEMPLATES / "lens.html",
            folder / "report.html",
            summary=summary,
            rows=rows,
            plot=_corner_plot(fit),
        )
    return summary


def _corner_plot(fit: Fit) -> Figure:
    width_px, height_px = fit.camera.width_px, fit.camera.height_px
    axes = Axis("x (px)", 0, width_px), Axis("y (px)", 0, height_px, flipped=True)
    plot = Plot(*axes, height_rem=30, to_scale=True)
    pixels = np.concatenate([view.pixels for view in fit.views])
    grades = np.digitize(np.linalg.norm(np.concatenate(fit.errors_px), axis=1), (0.5, 1))
    pens = (INK, "error under 0.5 px"), (EXEMPT, "0.5 to 1 px"), (ALERT, "over 1 px")
    for grade, (colour, label) in enumerate(pens):
        plot.dots(pixels[grades == grade, 0], pixels[grades == grade, 1], colour, label)
    return Figure("The corners in the picture, coloured by their error", plot)
