import numpy as np
import pytest

from pedal_rides import scene_of
from pedal_ros.cleaning import with_streak_heads
from pedal_ros.simulation.film import LEDS, STICKERS, frames
from pedal_ros.simulation.sensors import Rig
from pedal_ros.tracks import MarkerTrack
from pedal_ros.vision.tracker import MarkerTracker
from sport_core.pictures import BgrPicture, Frame


def tracked(pictures):
    tracker = MarkerTracker()
    return MarkerTrack.of([tracker.update(frame) for frame in pictures], 0, None)


def errors_px(track, true_px):
    return np.abs(np.sort_complex(track.pedal) - np.sort_complex(true_px[:, :2]))


def test_streak_heads_are_found_to_a_fraction_of_a_pixel_and_again_after_hiding():
    scene = scene_of(Rig(size_px=(640, 360), distance_m=0.9), duration_s=4)
    dark = BgrPicture(np.zeros((360, 640, 3), np.uint8))
    track = tracked(Frame(f.stamp_ns, dark) if 70 <= n < 80 else f for n, f in enumerate(frames(scene, LEDS)))
    misses_px = errors_px(with_streak_heads(track), scene.pixels(track.time_s))
    assert np.isnan(misses_px[69:80]).all()
    assert np.isfinite(misses_px[80:-1]).all()
    assert np.nanmean(misses_px) < 0.5
    assert np.nanmean(errors_px(track, scene.pixels(track.time_s))) > 5


def test_two_colours_of_sticker_and_the_frames_markers_are_found_on_either_side():
    scene = scene_of(Rig(size_px=(640, 360), side="left", frame_markers=3, sway_m=0.002), duration_s=3)
    track = tracked(frames(scene, STICKERS))
    true_px = scene.pixels(track.time_s - STICKERS.exposure_s / 2)
    assert errors_px(track, true_px)[60:].mean() < 0.25
    assert np.sort_complex(track.frame[60:]) == pytest.approx(np.sort_complex(true_px[60:, 2:]), abs=0.4)
