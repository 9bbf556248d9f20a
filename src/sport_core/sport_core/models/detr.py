"""DETR as an ONNX graph that is accurate on narrow crops."""

import math
from pathlib import Path
from typing import Any

import torch
from transformers import DetrForObjectDetection

from sport_core.models.store import ModelCard

STRIDE_PX = 32
FEWEST_CELLS = 8
"""DETR misplaces boxes by 5 to 30% of their height when a side has fewer cells than this."""


def canvas_cells(cells: torch.Tensor) -> torch.Tensor:
    return cells.clamp(min=FEWEST_CELLS)


def centred_positions(_module: Any, _arguments: Any, keywords: Any, stock: torch.Tensor) -> torch.Tensor:
    """Sine positions that place a narrow crop in the middle of a wider, empty canvas.

    The transformer then sees spacings that it was trained on, and the backbone, which is most of
    the cost, runs on the crop alone.
    """
    ones = torch.ones_like(keywords["mask"], dtype=torch.float32)
    periods = 10_000 ** (torch.arange(64) / 64)
    codes = []
    for axis in (1, 2):
        cells = ones.sum(axis, keepdim=True)
        place = (ones.cumsum(axis) + (canvas_cells(cells) - cells) / 2) / canvas_cells(cells)
        angles = math.tau * place[..., None] / periods
        codes.append(torch.stack([angles.sin(), angles.cos()], dim=4).flatten(3))
    grid = torch.cat(codes, dim=3)
    return grid.permute(0, 3, 1, 2) if stock.dim() == 4 else grid.flatten(1, 2)  # by transformers' version


class PixelDetr(torch.nn.Module):  # type: ignore[misc]
    """Takes and gives what an ultralytics detector does."""

    def __init__(self, detr: Any) -> None:
        super().__init__()
        self.detr = detr
        detr.model.position_embedding.register_forward_hook(centred_positions, with_kwargs=True)

    def forward(self, rgb: torch.Tensor) -> torch.Tensor:
        mean = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
        spread = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)
        output = self.detr(pixel_values=(rgb - mean) / spread)
        size_px = torch.stack([torch.ones_like(rgb[0, 0, 0]).sum(), torch.ones_like(rgb[0, 0, :, 0]).sum()])
        canvas_px = canvas_cells(size_px / STRIDE_PX) * STRIDE_PX
        centres = output.pred_boxes[..., :2] * canvas_px - (canvas_px - size_px) / 2
        sizes = output.pred_boxes[..., 2:] * canvas_px
        return torch.cat([centres, sizes, output.logits.softmax(-1)[..., :-1]], dim=2).transpose(1, 2)


def export_detr(name: str, target: Path) -> ModelCard:
    detr: Any = DetrForObjectDetection.from_pretrained(name, use_safetensors=True)
    if detr.config.model_type != "detr":
        raise ValueError(f"it is of type {detr.config.model_type}, not detr")
    torch.onnx.export(
        PixelDetr(detr).eval(),
        (torch.zeros(1, 3, 320, 288),),
        str(target),
        input_names=["images"],
        dynamic_axes={"images": {2: "height", 3: "width"}},
        opset_version=17,
        dynamo=False,
    )
    return ModelCard(family="detr", classes=detr.config.id2label, layout="scores")
