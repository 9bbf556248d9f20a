from datetime import datetime, timezone

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from binary_files import gps9, imu, payload
from helpers import texture, write_video
from sport_core import gpmf
from sport_core.chapters import Chapters, recording_files
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.sensors import Fix, ImuSample
from sport_core.video import VideoFile


def test_a_real_file_gives_every_frame_and_its_sensors_on_the_videos_clock(real_data):
    path = real_data / "drafting/gopro_gpmf/max-heromode.mp4"
    frames = list(Footage(path, FootageSettings()))
    assert len(frames) == 315
    samples = [r for frame in frames for r in frame.readings if isinstance(r, ImuSample)]
    times_s, turns, forces = (np.array(column) for column in zip(*samples, strict=True))
    assert np.diff(times_s / 1e9) == pytest.approx(1 / 197.5, rel=0.02)
    assert (times_s[0], times_s[-1]) == pytest.approx((0, frames[-1].stamp_ns), abs=6e6)
    assert forces.mean(axis=0) == pytest.approx(
        (0, -9.7, -1.3), abs=0.3
    )  # upright, and looking a little down
    # The camera also notes its orientation at each frame, which the gyroscope must match with no delay.
    poses = np.concatenate([each.streams["CORI"].samples("CORI") for each in VideoFile(path).payloads()])
    poses = Rotation.from_quat(poses[: len(frames)], scalar_first=True)
    noted_rad, stamps_ns = (
        (poses[1:] * poses[:-1].inv()).magnitude(),
        [f.stamp_ns for f in frames[: len(poses)]],
    )

    def mismatch_rad(delay_ms):
        angles = [
            np.interp(np.add(stamps_ns, delay_ms * 1e6), times_s, np.cumsum(w) / 197.5) for w in turns.T
        ]
        return np.abs(np.linalg.norm(np.diff(angles), axis=0) - noted_rad).mean()

    assert abs(min(range(-100, 100), key=mismatch_rad)) < 17  # half a frame
    assert mismatch_rad(0) < 0.2 * noted_rad.mean()
    assert np.sign(turns[-100:].mean(axis=0)[:2]).tolist() == [-1, 1]  # it ends by turning down and right
    fix = next(r for frame in frames for r in frame.readings if isinstance(r, Fix))
    assert fix[1:] == pytest.approx((33.1268, -117.3273), abs=1e-4)  # the file's own location tag
    start = Chapters([path]).gps_start()
    assert abs((start - datetime(2019, 11, 18, 23, 45, 15, tzinfo=timezone.utc)).total_seconds()) < 2


@pytest.mark.parametrize(("name", "samples", "fixes"), [("hero5", 399, 18), ("hero6", 204, 0)])
def test_older_cameras_are_read_and_a_receiver_without_a_lock_is_not(name, samples, fixes, real_data):
    data = (real_data / f"drafting/gopro_gpmf/{name}.raw").read_bytes()
    found = list(gpmf.readings([gpmf.Payload.parse(0, 1, data)]))
    forces = [r.force_m_s2 for r in found if isinstance(r, ImuSample)]
    assert (len(forces), len(found) - len(forces)) == (samples, fixes)
    assert np.mean(forces, axis=0)[1] == pytest.approx(-9.6, abs=0.6)


def test_a_camera_hung_upside_down_reads_as_its_upright_picture():
    upright = payload(*imu(b"YxZ", (100, 0, 980), (10, 20, 30)))
    hung = payload(*imu(b"ZXY", (-980, 0, 100), (-30, 20, 10)))
    first, second = (next(gpmf.readings([gpmf.Payload.parse(0, 1, data)])) for data in (upright, hung))
    assert first == second == ImuSample(0, (0.2, -0.3, -0.1), (0, -9.8, -1))


def test_newer_receivers_give_place_and_time():
    payloads = [gpmf.Payload.parse(10, 1, payload(gps9()))]
    assert list(gpmf.readings(payloads)) == [Fix(10**10, 50.5, 4.0)]
    assert gpmf.start_time(payloads) == datetime(2001, 1, 1, 0, 0, 50, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "names",
    [("GX010042.MP4", "GX020042.MP4"), ("GOPR0042.MP4", "gp010042.mp4"), ("GHAA0009.MP4", "GHAA0010.MP4")],
)
def test_chapters_are_one_recording_whichever_is_named(names, tmp_path):
    for name, count in zip(names, (5, 3), strict=True):
        write_video(tmp_path / name, [texture(64, 48, seed) for seed in range(count)])
    for path in (tmp_path, *(tmp_path / name for name in names)):
        stamps_ns = [frame.stamp_ns for frame in Footage(path, FootageSettings())]
        assert stamps_ns == [40_000_000 * index for index in range(8)]


def test_other_rides_stay_apart_and_a_missing_chapter_is_named(tmp_path):
    for name in ("GH010001.MP4", "GH010002.MP4", "GH030002.MP4"):
        (tmp_path / name).touch()
    assert recording_files(tmp_path / "GH010001.MP4") == [tmp_path / "GH010001.MP4"]
    with pytest.raises(InputError, match="chapter 2 of this recording is missing"):
        recording_files(tmp_path / "GH010002.MP4")
    with pytest.raises(InputError, match="holds 2 recordings"):
        recording_files(tmp_path)
