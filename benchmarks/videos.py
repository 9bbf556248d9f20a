"""Videos and photos as people save them: do the frames, and each suite's result, equal the clean file's?"""

import os
import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

import cv2
import numpy as np

from benchmarks.video_files import VARIATIONS, Clip
from sport_core.boxes import Box
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.footage import Footage
from sport_core.video import VideoFile, VideoWriter

MOST_LEVELS = 5.0  # the mean error of a pixel; the frame before or after is off by 20
MOST_LATE_S = 1e-3  # MKV counts in milliseconds

os.environ.setdefault("SVT_LOG", "1")  # the AV1 encoder prints its settings


def moving_colours(size=(96, 48), count=30, rate_hz=30):
    width, height = size
    coarse = np.random.default_rng(0).integers(30, 220, (4, 7 + count // 2, 3), np.uint8)
    strip = cv2.resize(coarse, (width + count * width // 12, height), interpolation=cv2.INTER_CUBIC)
    return Clip([strip[:, n * width // 12 :][:, :width].copy() for n in range(count)], rate_hz)


def _levels(pixels, truth):
    return cv2.absdiff(pixels, truth).mean()


def _check_picture(picture, truth):
    assert picture.size == truth.shape[1::-1], f"{picture.size} px"
    box = Box(10, 6, picture.size[0] - 20, picture.size[1])
    part = truth[6:, 10:-20]
    assert (levels := _levels(picture.bgr, truth)) < MOST_LEVELS, f"off by {levels:.0f} levels"
    assert (levels := _levels(picture.crop(box, part.shape[1::-1]), part)) < MOST_LEVELS, (
        f"a crop: {levels:.0f}"
    )
    # Luma keeps the video's own range and weights.
    likeness = np.corrcoef(picture.gray.ravel(), cv2.cvtColor(truth, cv2.COLOR_BGR2GRAY).ravel())[0, 1]
    assert likeness > 0.9, f"its luma correlates by {likeness:.2f}"


def _check_stamps(frames, times_s):
    assert len(frames) == len(times_s), f"{len(frames)} of {len(times_s)} frames"
    late_s = np.abs([to_s(frame.stamp_ns) for frame in frames] - times_s).max()
    assert late_s <= MOST_LATE_S, f"a stamp is off by {late_s:.3f} s"


def check(variation, clip, folder):
    """Raises AssertionError unless the clip comes back from the file, and from a video written from that."""
    saved = variation.save(clip, folder)
    try:
        frames = list(Footage(saved.path, saved.settings))
    except InputError as error:
        if saved.refusal and saved.refusal in error.cause:
            return
        raise
    assert not saved.refusal, "read without a word"
    kept = saved.kept
    if saved.torn:  # of its last frames, those that others depend on were stored first
        kept = sorted({round(to_s(frame.stamp_ns) * clip.rate_hz) for frame in frames})
        assert kept[: len(saved.kept) // 3] == saved.kept[: len(saved.kept) // 3], "too little is read"
    times_s = (np.array(kept) - kept[0]) / clip.rate_hz
    _check_stamps(frames, times_s)
    for frame, number in zip(frames, kept, strict=True):
        truth = clip.pictures[number][: saved.size[1], : saved.size[0]]
        _check_picture(
            frame.picture, cv2.merge([cv2.cvtColor(truth, cv2.COLOR_BGR2GRAY)] * 3) if saved.grey else truth
        )
    written = saved.path.with_name(f"{saved.path.name}.out.mp4")
    with closing(VideoWriter(written, threads=1)) as writer:
        for frame in frames[:4]:
            writer.write(frame.stamp_ns, frame.picture.bgr)
    _check_stamps(again := list(VideoFile(written)), times_s[:4])
    width, height = again[0].picture.size
    assert _levels(again[0].picture.bgr, frames[0].picture.bgr[:height, :width]) < MOST_LEVELS, (
        "written wrongly"
    )


def fault_of(variation, clip):
    with tempfile.TemporaryDirectory() as folder:
        try:
            check(variation, clip, Path(folder))
        except Exception as error:
            return str(error) if isinstance(error, AssertionError) else repr(error)
    return None


def main():
    clip = moving_colours((384, 288), 60)
    print("| variations | tried | passed | faults |\n|---|---|---|---|")
    for group, variations in VARIATIONS.items():
        faults = [f"{name}: {fault}" for name, each in variations.items() if (fault := fault_of(each, clip))]
        print(
            f"| {group} | {len(variations)} | {len(variations) - len(faults)} | {'; '.join(faults)} |",
            flush=True,
        )
    print()
    import_module("benchmarks.video_suites").main()  # the tests need none of the suites
