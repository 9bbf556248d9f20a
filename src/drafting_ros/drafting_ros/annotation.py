"""Draws a frame's verdicts on it."""

import cv2

from drafting_ros.observations import UNCONFIRMED, Verdicts
from drafting_ros.rules import Rule
from sport_core.pictures import Picture, Pixels

WIDEST_PX = 1280
CLEAR, IN_ZONE, CALLED, NEUTRAL = (79, 145, 46), (20, 140, 230), (43, 57, 205), (48, 36, 28)
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.55


def annotated(picture: Picture, verdicts: Verdicts, rule: Rule, time_s: float) -> Pixels:
    scale = min(WIDEST_PX / picture.size[0], 1.0)
    bgr = picture.crop(picture.box, (round(picture.size[0] * scale), round(picture.size[1] * scale))).copy()
    for verdict in sorted(verdicts.verdicts, key=lambda verdict: -verdict.gap.distance_m):
        gap = verdict.gap
        if gap.kind == UNCONFIRMED:
            continue
        colour = CALLED if verdict.called else IN_ZONE if verdict.in_zone_s else CLEAR
        left, top, right, bottom = (round(edge * scale) for edge in gap.box.rounded())
        cv2.rectangle(bgr, (left, top), (right, bottom), colour, 2)
        _label(bgr, f"{gap.rider}: {gap.distance_m:.1f} m", (left + right) // 2, top - 2, colour)
        if verdict.called or verdict.in_zone_s:
            state = f"{'CALLED' if verdict.called else 'in zone'} {verdict.in_zone_s:.0f} s"
            _label(bgr, state, (left + right) // 2, bottom + 24, colour)
    _label(bgr, f"{time_s:.1f} s   {rule.name}   {verdicts.fault}".strip(), 0, 0, NEUTRAL)
    return bgr


def _label(bgr: Pixels, text: str, middle_px: int, bottom_px: int, colour: tuple[int, int, int]) -> None:
    width, height = cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0] + 10, 22
    left = min(max(middle_px - width // 2, 0), bgr.shape[1] - width)
    bottom = min(max(bottom_px, height), bgr.shape[0])
    cv2.rectangle(bgr, (left, bottom - height), (left + width, bottom), colour, cv2.FILLED)
    cv2.putText(bgr, text, (left + 5, bottom - 6), FONT, FONT_SCALE, (255, 255, 255), 1, cv2.LINE_AA)
