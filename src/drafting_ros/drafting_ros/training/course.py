"""From recordings to a scored and exported model."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from drafting_ros.detection.detector import load_network
from drafting_ros.pipeline import Pipeline, Setup
from drafting_ros.report import TEMPLATES
from drafting_ros.settings import TrainingSettings
from drafting_ros.training import precision
from drafting_ros.training.crops import SIDE_PX, crops_of
from drafting_ros.training.fitting import fit
from drafting_ros.training.labels import (
    Recording,
    labelled_by_model,
    labelled_in_files,
    read_boxes,
    write_example,
)
from sport_core.chapters import recording_files
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.pictures import BgrPicture, EncodedPicture
from sport_core.plots import Axis, Figure, Plot, colours
from sport_core.report import embedded_jpeg, write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_table

HELD_OUT_SHARE = 0.2  # the paper's
FEWEST_BOXES = 20
SHEET = (3, 6)
MODEL_LABELLED = (
    "The held-out frames are model-labelled: precision here is agreement with {}, not with truth."
)


def train(
    inputs: Sequence[Path],
    out: Path,
    settings: TrainingSettings | None = None,
    footage_settings: FootageSettings | None = None,
    setup: Setup | None = None,
) -> Summary:
    """The last fifth of `inputs` is held out. `setup` names the model that labels unlabelled ones."""
    settings, setup = settings or TrainingSettings(), setup or Setup()
    inputs = list({recording_files(path)[0].resolve(): path for path in inputs}.values())
    if len(inputs) < 2:
        raise InputError(inputs[0], "training needs a second recording, which is held out to score it")
    with (
        result_folder(out, [*inputs, Path(settings.base)]) as folder,
        tempfile.TemporaryDirectory() as scratch,
    ):
        recordings = _labelled(inputs, footage_settings or FootageSettings(), setup, settings.label_period_s)
        split = len(recordings) - max(round(HELD_OUT_SHARE * len(recordings)), 1)
        rows = [
            {
                "recording": str(path),
                "use": "train" if index < split else "test",
                "labels": "model-labelled" if recording.model_labelled else "given",
                "frames": len(recording.labels),
                "boxes": sum(map(len, recording.labels.values())),
            }
            for index, (path, recording) in enumerate(zip(inputs, recordings, strict=True))
        ]
        for part, least, first in (
            (recordings[:split], FEWEST_BOXES, inputs[0]),
            (recordings[split:], 1, inputs[-1]),
        ):
            if (boxes := sum(len(b) for r in part for b in r.labels.values())) < least:
                raise InputError(
                    first, f"{boxes} bicycles are labelled in its part of the split; it needs {least}"
                )
        _write_crops(recordings[:split], Path(scratch), settings.seed)
        sheet = _contact_sheet(Path(scratch))
        fit(Path(scratch), settings, folder / "model.pt")

        student = replace(
            setup, detector=setup.detector.model_copy(update={"model": str(folder / "model.pt")})
        )
        network, held_out = load_network(student.detector), recordings[split:]
        shutil.copyfile(network.file, folder / "model.onnx")
        sightings = {"alone": [s for r in held_out for s in precision.detected(r, network, student)]}
        if all(recording.continuous for recording in held_out):
            sightings["tracked"] = [s for r in held_out for s in precision.tracked(r, network, student)]
        scores = {name: round(precision.average_precision(each), 4) for name, each in sightings.items()}
        teacher = Path(setup.detector.model).name
        summary = versioned(
            1,
            average_precision=scores["alone"],
            average_precision_tracked=scores.get("tracked"),
            recordings=rows,
            settings=settings.model_dump() | {"base": Path(settings.base).name, "teacher": teacher},
            notes=[MODEL_LABELLED.format(teacher)] * any(r.model_labelled for r in held_out),
        )
        write_summary(folder, summary)
        write_table(folder / "recordings.csv", list(rows[0]), rows)
        page = {"summary": summary, "plot": _curves(sightings), "sheet": sheet}
        write_report(TEMPLATES / "training.html", folder / "report.html", **page)
    return summary


def _labelled(
    inputs: Sequence[Path], settings: FootageSettings, setup: Setup, period_s: float
) -> list[Recording]:
    given = [labelled_in_files(path, settings) for path in inputs]
    # All are opened first, so that a bad last one does not waste the labelling of the others.
    footages = [
        each.footage() if each else Footage(path, settings) for path, each in zip(inputs, given, strict=True)
    ]
    cameras, network = [footage.camera for footage in footages], cache(lambda: load_network(setup.detector))
    recordings = []
    for recording, footage, camera in zip(given, footages, cameras, strict=True):
        if recording is None:
            teacher = Pipeline(camera, setup, network())
            if not teacher.detector.knows_bicycles:
                raise InputError(setup.detector.model, "knows no bicycles, so it cannot label them")
            recording = Recording(footage.path, settings, *labelled_by_model(footage, teacher, period_s))
        recordings.append(recording)
    return recordings


def _write_crops(recordings: Sequence[Recording], folder: Path, seed: int) -> None:
    random = np.random.default_rng(seed)
    for index, recording in enumerate(recordings):
        for number, frame in recording.labelled_frames():
            others = recording.others[number] if recording.others else []
            for part, (crop, boxes) in enumerate(
                crops_of(frame.picture, recording.labels[number], others, random)
            ):
                write_example(folder, f"{index}-{number}-{part}", crop.compressed()[1], boxes, crop.size)


def _contact_sheet(crops: Path) -> str:
    files, tiles = sorted((crops / "images").iterdir()), []
    for index in np.linspace(0, len(files) - 1, SHEET[0] * SHEET[1]).astype(int):
        tiles.append(EncodedPicture(files[index].read_bytes(), files[index]).bgr)
        for box in read_boxes(crops / "labels" / f"{files[index].stem}.txt", (SIDE_PX, SIDE_PX)):
            cv2.rectangle(tiles[-1], box.rounded()[:2], box.rounded()[2:], (20, 140, 230), 2)
    rows = [np.hstack(tiles[start : start + SHEET[1]]) for start in range(0, len(tiles), SHEET[1])]
    return embedded_jpeg(BgrPicture(np.vstack(rows)).compressed()[1])


def _curves(sightings: Mapping[str, Sequence[precision.Sighting]]) -> Figure:
    plot = Plot(Axis("recall", 0, 1), Axis("precision", 0, 1.05))
    for name, colour in colours(sightings).items():
        precisions, recalls = precision.precision_and_recall(sightings[name])
        plot.line(recalls, precisions, colour, name)
    return Figure("Precision against recall", plot)
