"""Draws a frame's verdicts on it."""

import cv2

from drafting_ros import observations
from drafting_ros.observations import UNCONFIRMED, Verdicts
from drafting_ros.rules import Rule
from sport_core.pictures import Pixels

WIDEST_PX = 1280
NEUTRAL, OTHER = (48, 36, 28), (120, 120, 120)
COLOURS = {
    observations.CLEAR: (79, 145, 46),
    observations.NEAR: (79, 145, 46),
    observations.IN_ZONE: (20, 140, 230),
    observations.CALLED: (43, 57, 205),
}
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.55


def annotated(
    bgr: Pixels, width_px: int, verdicts: Verdicts, rule: Rule, time_s: float | None, only: int | None = None
) -> Pixels:
    """Draws on `bgr`, which shows a picture `width_px` wide. With `only`, the other riders are grey."""
    scale = bgr.shape[1] / width_px
    for verdict in sorted(verdicts.verdicts, key=lambda v: (v.gap.rider == only, -v.gap.distance_m)):
        gap, other = verdict.gap, only not in (None, verdict.gap.rider)
        if gap.kind == UNCONFIRMED and gap.rider != only:
            continue
        colour = OTHER if other else COLOURS.get(verdict.state, OTHER)
        left, top, right, bottom = (round(edge * scale) for edge in gap.box.rounded())
        cv2.rectangle(bgr, (left, top), (right, bottom), colour, 1 if other else 2)
        label = f"{gap.rider}" if other else f"{gap.rider}: {gap.distance_m:.1f} m"
        _label(bgr, label, (left + right) // 2, top - 2, colour)
        if verdict.stay and not other:
            state = f"{'CALLED' if verdict.called else 'in zone'} {verdict.in_zone_s:.0f} s"
            _label(bgr, state, (left + right) // 2, bottom + 24, colour)
    status = verdicts.fault or (verdicts.exemption and f"exempt: {verdicts.exemption}")
    clock = "" if time_s is None else f"{time_s:.1f} s"
    _label(bgr, f"{clock}   {rule.name}   {status}".strip(), 0, 0, NEUTRAL)
    return bgr


def _label(bgr: Pixels, text: str, middle_px: int, bottom_px: int, colour: tuple[int, int, int]) -> None:
    width, height = cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0] + 10, 22
    left = min(max(middle_px - width // 2, 0), bgr.shape[1] - width)
    bottom = min(max(bottom_px, height), bgr.shape[0])
    cv2.rectangle(bgr, (left, bottom - height), (left + width, bottom), colour, cv2.FILLED)
    cv2.putText(bgr, text, (left + 5, bottom - 6), FONT, FONT_SCALE, (255, 255, 255), 1, cv2.LINE_AA)
