"""Axis-aligned boxes in pixels. Edges are continuous: a picture spans 0 to its width."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Box:
    left_px: float
    top_px: float
    right_px: float
    bottom_px: float

    @classmethod
    def around(cls, x_px: float, y_px: float, width_px: float, height_px: float) -> "Box":
        return cls(x_px - width_px / 2, y_px - height_px / 2, x_px + width_px / 2, y_px + height_px / 2)

    @property
    def width_px(self) -> float:
        return self.right_px - self.left_px

    @property
    def height_px(self) -> float:
        return self.bottom_px - self.top_px

    @property
    def x_px(self) -> float:
        return (self.left_px + self.right_px) / 2

    @property
    def y_px(self) -> float:
        return (self.top_px + self.bottom_px) / 2

    @property
    def area(self) -> float:
        return max(self.width_px, 0.0) * max(self.height_px, 0.0)

    def __and__(self, other: "Box") -> "Box":
        """The intersection; its area is zero where there is none."""
        return Box(
            max(self.left_px, other.left_px),
            max(self.top_px, other.top_px),
            min(self.right_px, other.right_px),
            min(self.bottom_px, other.bottom_px),
        )

    def __or__(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        return Box(
            min(self.left_px, other.left_px),
            min(self.top_px, other.top_px),
            max(self.right_px, other.right_px),
            max(self.bottom_px, other.bottom_px),
        )

    def share_inside(self, other: "Box") -> float:
        return (self & other).area / max(self.area, 1e-9)

    def iou(self, other: "Box") -> float:
        common = (self & other).area
        return common / max(self.area + other.area - common, 1e-9)

    def rounded(self) -> tuple[int, int, int, int]:
        return round(self.left_px), round(self.top_px), round(self.right_px), round(self.bottom_px)
