import shutil
import time

import numpy as np
import pytest

from sport_core.live import CameraLostError, LiveCamera

needs_gstreamer = pytest.mark.skipif(not shutil.which("gst-launch-1.0"), reason="GStreamer is not installed")


@needs_gstreamer
def test_a_pipeline_keeps_its_own_clock_and_its_end_is_a_lost_camera():
    camera = LiveCamera(
        "videotestsrc pattern=red num-buffers=10 ! video/x-raw,width=320,height=240,framerate=20/1"
    )
    frames = []
    with pytest.raises(CameraLostError):
        frames.extend(camera.frames())
    assert set(np.diff([frame.stamp_ns for frame in frames])) == {50_000_000}
    assert len(frames) == 10
    assert abs(frames[0].stamp_ns - time.time_ns()) < 30e9
    assert frames[0].picture.bgr[100, 100] == pytest.approx([0, 0, 255], abs=25)


@needs_gstreamer
def test_a_source_that_prints_as_argus_does_spoils_no_frame(tmp_path, monkeypatch):
    talker = tmp_path / "gst-launch-1.0"
    talker.write_text(f'#!/bin/sh\nseq -f "GST_ARGUS: mode %g" 999\nexec {shutil.which(talker.name)} "$@"\n')
    talker.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    frames = []
    with pytest.raises(CameraLostError):
        frames.extend(LiveCamera("videotestsrc num-buffers=5 ! queue").frames())
    assert len(frames) == 5


@needs_gstreamer
def test_a_broken_pipeline_is_explained_in_gstreamers_words():
    with pytest.raises(CameraLostError, match="nosuchelement"):
        next(LiveCamera("nosuchelement ! queue").frames())


def test_an_absent_device_is_a_lost_camera(tmp_path):
    with pytest.raises(CameraLostError, match="cannot be opened"):
        next(LiveCamera(str(tmp_path / "video0")).frames())
