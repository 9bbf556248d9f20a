"""``python -m sport_core.models.export MODEL FOLDER``: a failure's last line is its cause."""

import ast
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from sport_core.models.store import ModelCard, cache_folder

ULTRALYTICS_NAME = re.compile(r"(yolo|rtdetr)[\w-]*(\.pt)?", re.IGNORECASE)
HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


class ExportError(Exception):
    pass


def silence_libraries() -> None:
    """No usage reports, and no packages installed behind the user's back."""
    settings = cache_folder() / "ultralytics"
    settings.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        HF_HUB_DISABLE_TELEMETRY="1",
        ORT_DISABLE_TELEMETRY="1",
        YOLO_AUTOINSTALL="false",
        YOLO_CONFIG_DIR=str(settings),
        YOLO_OFFLINE="true",
    )


def fetch_ultralytics(weights: str, copy: Path) -> None:
    """Copy a file of weights, or download those of this name."""
    from ultralytics.utils.downloads import attempt_download_asset

    if Path(weights).is_file():
        shutil.copyfile(weights, copy)
    elif not ULTRALYTICS_NAME.fullmatch(weights):
        raise ExportError("no such file, and not the name of an ultralytics model")
    else:
        try:
            name = Path(weights.lower()).with_suffix(".pt")
            Path(attempt_download_asset(str(copy.parent / name))).rename(copy)
        except OSError:
            raise ExportError("cannot be downloaded; check the name and the connection") from None


def export_ultralytics(weights: str, target: Path) -> ModelCard:
    from ultralytics import YOLO

    # ultralytics writes its export beside the weights, which may be read-only or the user's own.
    fetch_ultralytics(weights, copy := target.with_suffix(".pt"))
    YOLO(str(copy)).export(format="onnx", dynamic=True, simplify=False, opset=17, device="cpu")
    copy.unlink()
    return read_ultralytics_card(target)


def read_ultralytics_card(path: Path) -> ModelCard:
    import onnx

    graph = onnx.load(path)
    facts = {entry.key: entry.value for entry in graph.metadata_props}
    if facts.get("task") not in ("detect", "pose", "segment"):
        raise ExportError("not an ultralytics detection, pose or segmentation model")
    height, width = (side.dim_value for side in graph.graph.input[0].type.tensor_type.shape.dim[2:])
    finished = facts.get("end2end") == "True" or "'nms': True" in facts.get("args", "")
    return ModelCard(
        family="ultralytics",
        classes=ast.literal_eval(facts["names"]),
        layout="unit_centres" if "RTDETR" in facts.get("head", "") else "corners" if finished else "scores",
        fixed_size_px=(width, height) if width and height else None,
    )


def export(model: str, target: Path) -> ModelCard:
    path = Path(model)
    suffix = path.suffix.lower()
    if path.is_file() and suffix == ".onnx":
        shutil.copyfile(path, target)
        return read_ultralytics_card(target)
    if (path.is_file() and suffix == ".pt") or ULTRALYTICS_NAME.fullmatch(model):
        return export_ultralytics(model, target)
    if path.is_dir() or (HUB_NAME.fullmatch(model) and suffix not in (".pt", ".onnx")):
        from sport_core.models.detr import export_detr

        try:
            return export_detr(model, target)
        except OSError:
            if path.is_dir():
                raise
            raise ExportError("cannot be downloaded; check the name and the connection") from None
    if path.exists():
        raise ExportError("not a model: expected a .pt or .onnx file, or a folder of DETR weights")
    raise ExportError("no such file, and not the name of a DETR or ultralytics model")


def main(model: str, folder: Path) -> None:
    silence_libraries()
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            work = Path(scratch) / "export"
            work.mkdir()
            card = export(model, work / "model.onnx")
            (work / "card.json").write_text(card.model_dump_json(), encoding="utf-8")
            shutil.rmtree(folder, ignore_errors=True)
            work.rename(folder)
    except ExportError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f'needs {error.name}: run pip install ".[vision]" in the sportsense folder')
    except Exception as error:  # whatever a damaged file of weights provokes in its loader
        sys.exit(f"cannot be loaded as a model: {' '.join(str(error).split())[:200]}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
