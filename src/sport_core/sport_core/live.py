"""Live cameras: a V4L2 device or a GStreamer pipeline, stamped with the time of capture."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress

import av
import cv2
import numpy as np

from sport_core.clock import to_ns
from sport_core.errors import InputError
from sport_core.pictures import BgrPicture, Frame
from sport_core.video import picture_of

# Matroska carries each buffer's own time through the pipe, which needs no special build of OpenCV.
_GSTREAMER_SINK = "! videoconvert ! video/x-raw,format=I420 ! matroskamux streamable=true ! fdsink sync=false"
STOP_WITHIN_S = 1.0


class CameraLostError(Exception):
    """The camera gives no frames for now; opening it again may help."""


def is_live(source: str) -> bool:
    return source.startswith("/dev/") or " ! " in source


class LiveCamera:
    def __init__(self, source: str, size: tuple[int, int] | None = None, fps: float | None = None) -> None:
        """`size` and `fps` are asked of a V4L2 device; a pipeline states its own."""
        self._source, self._size, self._fps = source, size, fps
        self._process: subprocess.Popen[bytes] | None = None
        self._is_device = " ! " not in source
        if not self._is_device and shutil.which("gst-launch-1.0") is None:
            raise InputError(source, "a GStreamer pipeline needs gst-launch-1.0 (gstreamer1.0-tools)")
        try:
            self._elements = [] if self._is_device else shlex.split(source)
        except ValueError as error:
            raise InputError(source, error) from None

    def frames(self) -> Iterator[Frame]:
        """Opens the camera, and ends with `CameraLostError`."""
        return self._from_device() if self._is_device else self._from_pipeline()

    def interrupt(self) -> None:
        """Ends a pipeline's frames, from any thread. A V4L2 read times out by itself."""
        if self._process is not None:
            self._process.kill()

    def _from_device(self) -> Iterator[Frame]:
        capture = cv2.VideoCapture(self._source, cv2.CAP_V4L2)
        try:
            if not capture.isOpened():
                raise CameraLostError("cannot be opened")
            # USB cameras reach their full frame rate only as MJPEG.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            width, height = self._size or (None, None)
            wishes = {
                cv2.CAP_PROP_FRAME_WIDTH: width,
                cv2.CAP_PROP_FRAME_HEIGHT: height,
                cv2.CAP_PROP_FPS: self._fps,
            }
            for name, value in wishes.items():
                if value:
                    capture.set(name, value)
            boot_ns = time.time_ns() - time.monotonic_ns()  # the driver stamps on the monotonic clock
            while (result := capture.read())[0]:
                captured_ns = to_ns(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000) or time.monotonic_ns()
                yield Frame(boot_ns + captured_ns, BgrPicture(np.asarray(result[1])))
            raise CameraLostError("stopped sending frames")
        finally:
            capture.release()

    def _from_pipeline(self) -> Iterator[Frame]:
        command = ["gst-launch-1.0", "-q", *self._elements, *_GSTREAMER_SINK.split()]
        # Not through standard output, where nvarguscamerasrc prints its sensor modes despite -q.
        pipe, inlet = os.pipe()
        with tempfile.TemporaryFile() as log:
            self._process = process = subprocess.Popen(
                [*command, f"fd={inlet}"], stdout=subprocess.DEVNULL, stderr=log, pass_fds=[inlet]
            )
            os.close(inlet)
            origin_ns = None
            try:
                options = {"probesize": "32", "analyzeduration": "1", "fpsprobesize": "0"}
                with av.open(f"pipe:{pipe}", "r", "matroska", options) as container:
                    for frame in container.decode(video=0):
                        time_ns = to_ns(frame.time or 0)
                        origin_ns = time.time_ns() - time_ns if origin_ns is None else origin_ns
                        yield Frame(origin_ns + time_ns, picture_of(frame))
            except (av.FFmpegError, IndexError):
                pass  # GStreamer's own words, below, name the cause better
            finally:
                os.close(pipe)
                _stop(process)
            log.seek(0)
            raise CameraLostError(log.readline().decode(errors="replace").strip() or "stopped sending frames")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Gently at first, so that the pipeline gives its camera back to the driver."""
    process.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        process.wait(STOP_WITHIN_S)
    process.kill()
    process.wait()
