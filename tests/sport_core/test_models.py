import subprocess
import sys
from itertools import count

import numpy as np
import pytest

from sport_core.boxes import Box
from sport_core.models import runtime
from sport_core.models.objects import ObjectDetector
from sport_core.models.store import DETR
from sport_core.pictures import BgrPicture
from sport_core.video import VideoFile

PERSON = 1


@pytest.fixture(scope="module")
def scene(short_ride):
    """A 320 px square around the nearer rider, and that rider's true box in it."""
    true = short_ride.truth()[0][0].box
    left, top, right, bottom = Box.around(true.x_px, true.y_px, 224, 224).rounded()
    picture = BgrPicture(
        next(iter(VideoFile(short_ride.video))).picture.crop(Box(left, top, right, bottom), (320, 320))
    )
    edges = (true.left_px - left, true.top_px - top, true.right_px - left, true.bottom_px - top)
    return picture, Box(*(edge * 320 / 224 for edge in edges))


def test_exported_detr_equals_the_original_on_both_cpu_runtimes(detr, scene):
    import torch
    from transformers import AutoImageProcessor, DetrForObjectDetection

    picture, _ = scene
    processor = AutoImageProcessor.from_pretrained(DETR)
    inputs = processor(images=picture.bgr[..., ::-1].copy(), do_resize=False, return_tensors="pt")
    with torch.inference_mode():
        output = DetrForObjectDetection.from_pretrained(DETR)(**inputs)
    stock = processor.post_process_object_detection(output, 0.5, [(320, 320)])[0]
    best = Box(*stock["boxes"][(stock["scores"] * (stock["labels"] == PERSON)).argmax()].tolist())
    for network in (detr, ObjectDetector("detr", "onnxruntime")):
        assert network.find(picture, picture.box, 1, [PERSON], 0.5)[0].box.iou(best) > 0.93


def test_detr_places_a_rider_rightly_on_a_crop_four_cells_wide(detr, scene):
    picture, true = scene
    found = detr.find(picture, Box(96, 0, 224, 320), 1, [PERSON], 0.5)[0].box
    assert abs(found.x_px - true.x_px) < 0.04 * true.height_px  # stock positions miss by a tenth
    assert abs(found.top_px - true.top_px) < 0.04 * true.height_px


def test_exported_yolo_equals_the_original(yolo_weights, scene, tmp_path):
    from ultralytics import YOLO

    picture, _ = scene
    copy = tmp_path / yolo_weights.name
    copy.write_bytes(yolo_weights.read_bytes())
    stock = Box(*YOLO(copy)(picture.bgr, imgsz=320, verbose=False)[0].boxes.xyxy[0].tolist())
    own_export = YOLO(copy).export(format="onnx", imgsz=(320, 416), simplify=False)
    for model in (str(yolo_weights), own_export):
        assert ObjectDetector(model).find(picture, picture.box, 1, [0], 0.25)[0].box.iou(stock) > 0.93


@pytest.mark.parametrize(("design", "layout"), [("yolov10n", None), ("rtdetr-l", "unit_centres")])
def test_other_ultralytics_heads_are_read_as_ultralytics_reads_them(design, layout, tmp_path, monkeypatch):
    """With random weights there is nothing to find, but both readers must agree on the boxes."""
    import torch
    from ultralytics import RTDETR, YOLO

    monkeypatch.setenv("SPORTSENSE_CACHE", str(tmp_path))
    kind = RTDETR if layout else YOLO
    torch.manual_seed(0)
    kind(f"{design}.yaml").save(tmp_path / "random.pt")
    exported = kind(tmp_path / "random.pt").export(
        format="onnx", imgsz=160, simplify=False, nms=None if layout else False
    )
    picture = BgrPicture(np.random.default_rng(0).integers(0, 256, (160, 160, 3), np.uint8))
    stock = kind(exported)(picture.bgr, imgsz=160, conf=1e-9, verbose=False)[0].boxes.xyxy.tolist()
    network = ObjectDetector(exported, "onnxruntime")
    assert network.card.layout == (layout or "corners")
    found = network.find(picture, picture.box, 1, list(range(80)), 1e-9)
    assert max(found[0].box.iou(Box(*corners) & picture.box) for corners in stock) > 0.99


def test_running_a_model_loads_neither_pytorch_nor_a_telemetry_client(detr):
    script = (
        "import sys; from sport_core.models.objects import *; ObjectDetector('detr'); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "openvino" in loaded or "onnxruntime" in loaded
    assert not {"torch", "openvino_telemetry"} & set(loaded)


def test_a_shape_keeps_its_own_session_until_it_is_the_least_recently_used():
    session_for = runtime._one_for_each_shape(0, count(1).__next__)
    shapes = [(n,) for n in range(runtime.MOST_SHAPES)]
    assert [*map(session_for, shapes * 2)] == [*range(runtime.MOST_SHAPES)] * 2
    assert [*map(session_for, [(0,), (99,), (0,), (99,)])] == [0, 1, 0, 1]
