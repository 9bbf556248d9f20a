"""The settings of the rowing commands and nodes."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from sport_core.settings import Settings


class FileSettings(Settings):
    columns: Path | None = Field(None, description="YAML that maps the columns of a plain CSV file")
    impulses_per_turn: int | None = Field(None, ge=1, le=64, description="magnets on the flywheel")
    inertia_kg_m2: float | None = Field(None, gt=0, le=10, description="of the flywheel")
    drag_factor: float | None = Field(
        None,
        ge=1,
        le=1e6,
        description="of the flywheel, in 1e-6 N m s^2; measured from its coasting if absent",
    )
    sprocket_radius_m: float | None = Field(
        None, gt=0, le=0.3, description="gives a flywheel's handle force and travel"
    )


class RigSettings(Settings):
    oar_length_m: float | None = Field(
        None, ge=2, le=4.5, description="the file's if absent, else 3.76 sweep and 2.88 sculling"
    )
    inboard_m: float | None = Field(
        None, ge=0.5, le=1.5, description="the file's if absent, else 1.15 sweep and 0.88 sculling"
    )
    catch_force_n: float | None = Field(
        None,
        gt=0,
        le=1000,
        description="gate force that ends the catch slip; else 294 sweep and 196 sculling",
    )
    finish_force_n: float | None = Field(
        None, gt=0, le=1000, description="gate force that begins the finish slip; else 147 and 98"
    )
    rigging: Literal["auto", "sweep", "scull"] = Field(
        "auto", description="sweep or scull; auto takes a seat with two oars for sculling"
    )


class StrokeSettings(Settings):
    strokes_from: Literal["oars", "boat"] = Field(
        "oars", description="oars, where there are any, or boat for its acceleration alone"
    )
    segment_m: float = Field(50.0, ge=20, le=2000, description="length of a segment")


class FingerprintSettings(Settings):
    features: int = Field(5, ge=2, le=20, description="how many features to select")
    classifier: Literal["all", "knn", "svm", "forest"] = Field("all", description="knn, svm, forest or all")
    shortlist: int = Field(
        10, ge=1, description="candidates that kNN hands the SVM and the forest at each step; 130 is all"
    )


class SpeedSettings(Settings):
    target: float = Field(0.35, gt=0, lt=1, description="stop at this share of the speed's deviation")
    most_terms: int = Field(10, ge=1, le=40, description="stop at this many terms in any case")


class CrewSettings(Settings):
    boat: Literal["auto", "2x", "4x", "8x", "2-", "2+", "4-", "4+", "8+"] = Field(
        "auto", description="2x, 4x, 8x, 2-, 2+, 4-, 4+ or 8+; auto is the largest boat in the files"
    )
    power_margin: float = Field(
        0.05, ge=0, le=1, description="share of power that a crew may give away to the strongest one"
    )
    imbalance: float = Field(
        0.1,
        ge=0,
        le=2,
        description="largest difference between a sweep crew's sides, as a share of their mean",
    )


class LinkSettings(Settings):
    address: str = Field(description="tcp://HOST:PORT or a serial device")
    baud: int = Field(115_200, gt=0, description="of a serial device")


class LineSettings(Settings):
    fields: str = Field(description="what a line holds, by commas: NAME, NAME:UNIT, or - to skip a value")


class PlaySettings(Settings):
    file: Path = Field(description="any file, folder or bag that holds one outing")
