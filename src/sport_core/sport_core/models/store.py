"""The cache of exported models."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel

from sport_core.errors import InputError

DETR = "facebook/detr-resnet-50"
EXPORT_VERSION = 1  # part of the cache key: raise it when an export changes
# With -m, the working folder would come first on the path, and a torch.py among the recordings would run.
_EXPORT = (
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_module('sport_core.models.export', run_name='__main__')"
)


class ModelCard(BaseModel):
    """How to feed an exported detector and read it. Input is RGB from 0 to 1, as (1, 3, H, W)."""

    family: Literal["detr", "ultralytics"]
    classes: dict[int, str]
    layout: Literal["scores", "corners", "unit_centres"]
    """(4 + classes, N) of centre, size and scores; or (N, 6) of a box, its score and its class."""
    fixed_size_px: tuple[int, int] | None = None


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SPORTSENSE_CACHE") or base / "sportsense")


def exported(model: str) -> tuple[Path, ModelCard]:
    """The ONNX file for a hub name or a file of weights, exported now if this is its first use."""
    model = DETR if model.lower() == "detr" else model
    label = re.sub(r"[^\w.-]", "_", Path(model).name)[:60]
    folder = cache_folder() / "models" / f"{label}-{_fingerprint(model)}"
    card = folder / "card.json"
    if not card.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "export.lock"):
            if not card.exists():
                _export(model, folder)
    try:
        return folder / "model.onnx", ModelCard.model_validate_json(card.read_bytes())
    except ValueError:
        raise InputError(folder, "this exported model is damaged; delete the folder") from None


def _fingerprint(model: str) -> str:
    path = Path(model)
    digest = hashlib.sha256(f"{EXPORT_VERSION} {'' if path.exists() else model}".encode())
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as weights:
                while block := weights.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()[:16]


def _export(model: str, folder: Path) -> None:
    # A process of its own keeps PyTorch's memory, threads and chatter out of the pipeline.
    if sys.stderr.isatty():
        print(f"Preparing the model {model}; this happens once.", file=sys.stderr)
    command = [sys.executable, "-c", _EXPORT, model, str(folder)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise InputError(model, (result.stderr.strip().splitlines() or ["the export was killed"])[-1])


if __name__ == "__main__":  # python -m sport_core.models.store MODEL, to export before going offline
    try:
        exported(sys.argv[1])
    except InputError as error:
        sys.exit(f"sportsense: {error}")
