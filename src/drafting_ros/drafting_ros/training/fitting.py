"""The one use of ultralytics' trainer."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path

import matplotlib
import yaml

from drafting_ros.settings import TrainingSettings
from drafting_ros.training.crops import SIDE_PX
from sport_core.errors import InputError
from sport_core.models.export import ExportError, fetch_ultralytics, silence_libraries

BATCH = 16
TRACKING_SERVICES = ("clearml", "comet", "dvc", "mlflow", "raytune", "sync", "wandb")


def fit(crops: Path, settings: TrainingSettings, target: Path) -> None:
    """Train on the images/ and labels/ of `crops`, and leave the weights at `target`."""
    silence_libraries()
    with redirect_stdout(sys.stderr):  # its logger keeps the stream that it finds on import
        try:
            from ultralytics import YOLO, utils
        except ModuleNotFoundError:
            raise InputError("train", 'needs ultralytics: run pip install ".[vision]"') from None
        # Those services would be sent the pictures, and a missing font would be downloaded.
        utils.SETTINGS.update({name: False for name in TRACKING_SERVICES if name in utils.SETTINGS})
        font = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
        shutil.copyfile(font, utils.USER_CONFIG_DIR / "Arial.ttf")
        try:
            fetch_ultralytics(settings.base, base := crops / "base.pt")
            model = YOLO(str(base))
        except ExportError as error:
            raise InputError(settings.base, error) from None
        except Exception as error:  # whatever a damaged file of weights provokes in its loader
            raise InputError(settings.base, f"cannot be loaded as a model: {error}"[:200]) from None
        if model.task != "detect":  # its body, and its head as far as that boxes things
            design = dict(
                model.model.yaml, scales={"n": model.model.yaml["scales"][model.model.yaml["scale"]]}
            )
            *body, head = design["head"]
            design["head"] = [*body, [*head[:2], "Detect", ["nc"]]]
            (crops / "yolon.yaml").write_text(yaml.safe_dump(design), encoding="utf-8")
            model = YOLO(str(crops / "yolon.yaml"), task="detect").load(str(base))

        # The last epoch is kept, so the held-out recordings take no part; the trainer insists on some.
        (crops / "val.txt").write_text(
            f"./images/{min((crops / 'images').iterdir()).name}\n", encoding="utf-8"
        )
        data = {"path": str(crops.absolute()), "train": "images", "val": "val.txt", "names": ["bicycle"]}
        (crops / "data.yaml").write_text(yaml.safe_dump(data), encoding="utf-8")
        model.train(
            data=str(crops / "data.yaml"),
            project=str(crops.absolute()),
            epochs=settings.epochs,
            seed=settings.seed,
            imgsz=SIDE_PX,
            batch=BATCH,
            nbs=BATCH,
            optimizer="AdamW",
            lr0=0.002,
            warmup_epochs=0,
            warmup_bias_lr=0.0,
            mosaic=0.0,  # the crops vary in place and scale already
            scale=0.2,
            hsv_h=0.1,
            freeze=settings.frozen_layers,
            amp=False,
            val=False,
            plots=False,
        )
    shutil.copyfile(model.trainer.last, target)
