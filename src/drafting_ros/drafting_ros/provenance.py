"""What each stage judged with, in the words of reports and evidence."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from drafting_ros.rules import Rule
from drafting_ros.settings import DetectorSettings, Mount, RangingSettings
from drafting_ros.verdict import paper
from sport_core import __version__
from sport_core.camera import Camera

if TYPE_CHECKING:
    from sport_core.models.objects import ObjectDetector

ASSUMED = "assumed"


@dataclass(frozen=True)
class Provenance:
    """One stage's part, as it goes to the witness and the recorder."""

    json: str

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Provenance":
        return cls(json.dumps(values))


def of_detection(network: "ObjectDetector", settings: DetectorSettings) -> dict[str, Any]:
    return {
        "model": network.name,
        "model_sha256": network.sha256,
        "runtime": network.runtime,
        "search_effort": settings.search_effort,
    }


def of_ranging(camera: Camera, mount: Mount, settings: RangingSettings) -> dict[str, Any]:
    return {
        "picture": "{}x{}".format(*camera.size),
        "focal_px": round(camera.fy_px, 1),
        "lens": camera.model if camera.calibrated else "no distortion",
        **({} if camera.focal_sigma is None else {"focal_sigma": camera.focal_sigma}),
        **mount.model_dump(),
        **(_of_mount_file(mount, settings) if mount.mount else {}),
        **settings.model_dump(),
        ASSUMED: mount.assumed + ([] if camera.calibrated else ["lens"]),
    }


def _of_mount_file(mount: Mount, settings: RangingSettings) -> dict[str, Any]:
    sigmas = mount.known.model_dump(include={"camera_height_sigma_m", "tilt_sigma_deg"})
    return sigmas | mount.errors(settings.method).model_dump()


def of_verdict(paper_period_s: float | None) -> dict[str, Any]:
    sampling = {"sample_period_s": paper_period_s} if paper_period_s else {}
    return {**sampling, "sportsense": __version__}


def threshold_of(rule: Rule, settings: Mapping[str, Any]) -> float:
    return paper.threshold(rule, settings.get("sample_period_s"))


def assumption_notes(provenance: Mapping[str, Any]) -> list[str]:
    values = ", ".join(f"{name} = {provenance[name]}" for name in provenance.get(ASSUMED, []))
    return [f"Assumed, which widens sigma: {values}."] if values else []


def settings_of(provenance: Mapping[str, Any]) -> dict[str, Any]:
    """The values, and the names of those that were assumed, as results hold them."""
    values = {name: value for name, value in provenance.items() if name != ASSUMED}
    return {"settings": values, ASSUMED: list(provenance.get(ASSUMED, []))}
