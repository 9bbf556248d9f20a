import cv2
import numpy as np
import pytest

from helpers import texture, write_video
from sport_core.boxes import Box
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings

SMOOTH = texture(grain=40)


def read(path, **settings):
    return list(Footage(path, FootageSettings(hfov_deg=80, **settings)))


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


def test_a_variable_frame_rate_keeps_its_stamps(tmp_path):
    times_ms = [0, 33, 100, 110, 400, 433]
    frames = read(write_video(tmp_path / "a.mkv", [SMOOTH] * 6, times_ms))
    assert [frame.stamp_ns for frame in frames] == [ms * 1_000_000 for ms in times_ms]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotation_tag_is_obeyed(turns, tmp_path):
    picture = read(write_video(tmp_path / "a.mp4", [SMOOTH] * 2, rotation=90 * turns))[0].picture
    upright = np.rot90(SMOOTH, turns)
    assert picture.size == upright.shape[1::-1]
    assert difference(picture.bgr, upright) < 5
    assert difference(picture.crop(Box(20, 40, 120, 200), (100, 160)), upright[40:200, 20:120]) < 5


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "size"),
    [
        ("a.mp4", "libx265", "yuv420p10le", (320, 240)),
        ("vélo 1.AVI", "mjpeg", "yuvj422p", (320, 240)),
        ("a.mkv", "ffv1", "bgr0", (321, 239)),
        ("a.webm", "libvpx-vp9", "yuv420p", (321, 239)),
        ("a.ts", "libx264", "yuv444p", (320, 240)),
    ],
)
def test_ordinary_formats_keep_their_colours(name, codec, pix_fmt, size, tmp_path):
    original = texture(*size, grain=40)
    frames = read(write_video(tmp_path / name, [original] * 3, codec=codec, pix_fmt=pix_fmt))
    assert [frame.stamp_ns for frame in frames] == [0, 40_000_000, 80_000_000]
    picture = frames[0].picture
    assert max(difference(picture.bgr, original), difference(picture.crop(picture.box, size), original)) < 5


def test_slow_motion_runs_on_the_capture_clock(tmp_path):
    tagged = {"options": {"movflags": "use_metadata_tags"}, "tags": {"com.android.capture.fps": "100.0"}}
    path = write_video(tmp_path / "a.mp4", [SMOOTH] * 5, **tagged)
    assert read(path)[-1].stamp_ns == 40_000_000
    assert read(path, capture_fps=200)[-1].stamp_ns == 20_000_000


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})]
)
def test_a_truncated_video_is_refused(name, options, tmp_path):
    path = write_video(tmp_path / name, [texture(seed=seed) for seed in range(60)], options=options)
    assert len(read(path)) == 60
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{name}: .*cut short"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content"), [("a.mp4", b""), ("a.mp4", b"hello"), ("a.txt", b"hello\n" * 900)]
)
def test_what_is_no_video_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: not a video"):
        read(tmp_path / name)


def test_every_frame_of_a_gopro_file_with_sound_and_data_is_read(real_data):
    footage = Footage(real_data / "drafting/gopro_gpmf/max-heromode.mp4", FootageSettings(hfov_deg=90))
    assert sum(1 for _ in footage) == footage.frame_count > 100


def test_a_folder_is_read_in_counting_order(tmp_path):
    for level, name in enumerate(["f1.png", "F2.JPG", "f10.png"], 1):
        cv2.imwrite(str(tmp_path / name), np.full((32, 32, 3), 50 * level, np.uint8))
    (tmp_path / "._f1.png").write_bytes(b"resource fork")
    (tmp_path / "Thumbs.db").write_bytes(b"cache")
    frames = read(tmp_path, fps=4)
    assert [(f.stamp_ns, f.picture.gray[0, 0]) for f in frames] == [
        (0, 50),
        (250_000_000, 100),
        (500_000_000, 150),
    ]
    with pytest.raises(InputError, match="frame rate"):
        read(tmp_path)
    cv2.imwrite(str(tmp_path / "f11.png"), SMOOTH)
    with pytest.raises(InputError, match="changes from 32x32 to 320x240 at frame 3"):
        read(tmp_path, fps=4)
