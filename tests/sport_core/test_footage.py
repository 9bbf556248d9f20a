import socket
from contextlib import closing

import av
import cv2
import numpy as np
import pytest
from benchmarks.video_files import VARIATIONS, Video
from benchmarks.videos import check, moving_colours

from helpers import texture, write_video
from sport_core import footage
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.hdr import HLG, PQ
from sport_core.pictures import EncodedPicture
from sport_core.video import VideoFile, VideoWriter, picture_of

SMOOTH = texture(grain=40)
SLOW_TO_MAKE = ("HLG", "PQ")
WAYS = {name: way for group in VARIATIONS.values() for name, way in group.items() if name not in SLOW_TO_MAKE}


def read(path, **settings):
    return list(Footage(path, FootageSettings(hfov_deg=80, **settings)))


@pytest.mark.parametrize("name", WAYS)
def test_a_clip_comes_back_however_it_was_saved(name, tmp_path):
    check(WAYS[name], moving_colours(count=60 if name in VARIATIONS["cut off"] else 6), tmp_path)


@pytest.mark.parametrize(("transfer", "percents"), [(HLG, [0, 38, 75]), (PQ, [0, 38, 58])])
def test_hdr_black_grey_card_and_white_are_those_of_an_ordinary_picture(transfer, percents):
    """The signals are those of ITU-R BT.2408, whose grey card has 26 of white's 203 cd/m²."""
    planes = np.full((24, 48), 128, np.uint8)
    planes[:16] = np.repeat(np.round(16 + 2.19 * np.array(percents)), 16)
    frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    frame.color_trc, frame.colorspace = transfer, 9
    picture = picture_of(frame)
    for pixels in (picture.gray, picture.bgr[..., 2], picture.crop(picture.box, picture.size)[..., 0]):
        black, card, white = pixels[8, 8::16]
        assert (black, card, white > 240) == (0, pytest.approx(255 * (26 / 203) ** (1 / 2.4), abs=4), True)


def test_a_recording_that_begins_between_keyframes_is_read_from_the_next(tmp_path):
    clip = moving_colours(count=40)
    path = Video("a.ts", encoder={"g": "10", "sc_threshold": "0"}).save(clip, tmp_path).path
    path.write_bytes(path.read_bytes()[188 * 8 :])
    frames = read(path)
    assert len(frames) == 30
    assert cv2.absdiff(frames[0].picture.bgr, clip.pictures[10]).mean() < 5


def test_damage_in_the_middle_is_refused(tmp_path):
    path = Video("a.avi", "mjpeg", "yuvj420p").save(moving_colours(), tmp_path).path
    data = path.read_bytes()
    start = data.index(b"\xff\xd8", len(data) // 2)
    path.write_bytes(
        data[:start] + bytes(end := data.index(b"\xff\xd9", start) - start) + data[start + end :]
    )
    with pytest.raises(InputError, match="damaged after"):
        read(path)


def test_a_video_is_written_to_a_relative_path_with_a_colon_from_a_burst_and_over_a_pause(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with closing(VideoWriter(path := tmp_path.joinpath("ride12:30.mp4").relative_to(tmp_path))) as writer:
        for stamp_ns in (0, 1000, 2000, 40_000_000, 30 * 3600 * 10**9):
            writer.write(stamp_ns, SMOOTH)
    assert [frame.stamp_ns // 10**6 for frame in VideoFile(path)] == [0, 0, 0, 40, 3_600_040]


def test_slow_motion_runs_on_the_capture_clock(tmp_path):
    tagged = {"options": {"movflags": "use_metadata_tags"}, "tags": {"com.android.capture.fps": "100.0"}}
    path = write_video(tmp_path / "a.mp4", [SMOOTH] * 5, **tagged)
    assert read(path)[-1].stamp_ns == 40_000_000
    assert read(path, capture_fps=200)[-1].stamp_ns == 20_000_000


@pytest.mark.parametrize(
    ("name", "content"), [("a.mp4", b""), ("a.mp4", b"hello"), ("a.txt", b"hello\n" * 900)]
)
def test_what_is_no_video_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: not a video"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["ride.mp4", "ride.m3u8", "ride.mpd"])
def test_a_playlist_opens_neither_another_file_nor_a_connection(name, tmp_path):
    Video("private.ts").save(moving_colours(count=4), tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        targets = ["private.ts", f"http://127.0.0.1:{port}/a.ts"]
        playlists = [
            form.format(target)
            for form in (
                "ffconcat version 1.0\nfile {}\n",
                "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
            )
            for target in targets
        ]
        playlists.append(
            f"v=0\no=- 0 0 IN IP4 127.0.0.1\ns=a\nc=IN IP4 127.0.0.1\nt=0 0\nm=video {port} RTP/AVP 26\n"
        )
        for playlist in playlists:
            (tmp_path / name).write_text(playlist)
            with pytest.raises(InputError, match="not a video"):
                read(tmp_path / name)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side_px", [8193, 12_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side_px):
    with pytest.raises(InputError, match="from 16 to 8192 px"):
        EncodedPicture(f"P5 {side_px} {side_px} 255\n".encode(), "a.pgm")


def test_a_video_past_a_limit_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="8200x16; each side"):
        read(write_video(tmp_path / "wide.mkv", [np.zeros((16, 8200, 3), np.uint8)], codec="ffv1"))
    with pytest.raises(InputError, match="more than 48 hours"):
        read(write_video(tmp_path / "long.mkv", [SMOOTH] * 2, [0, 49 * 3_600_000]))
    monkeypatch.setattr(footage, "MOST_FRAMES", 2)
    for name in ("counted.mp4", "uncounted.ts"):
        with pytest.raises(InputError, match="more than 2 frames"):
            read(write_video(tmp_path / name, [SMOOTH] * 3))


def test_a_phones_own_photo_format_is_named(tmp_path):
    photo = Video("IMG_1.HEIC", "libx265", container="mp4", muxer={"brand": "heic"})
    for path in (photo.save(moving_colours(count=1), tmp_path).path, tmp_path):
        with pytest.raises(InputError, match=r"HEIC.*as JPEG"):
            read(path)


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
