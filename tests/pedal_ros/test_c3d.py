import struct

import ezc3d
import numpy as np
import pytest

from binary_files import c3d_file
from pedal_ros.inputs.c3d import read_c3d
from sport_core.errors import InputError

POINTS = np.random.default_rng(0).integers(-900, 900, (7, 3, 3)) / 2


def test_a_real_file_reads_as_it_does_with_ezc3d(real_data):
    path = real_data / "pedal/cycling_mocap/subject01_static.c3d"
    (time_s, names, points, unit), theirs = read_c3d(path), ezc3d.c3d(str(path))
    assert (time_s[1], names, unit) == (0.01, theirs["parameters"]["POINT"]["LABELS"]["value"], "mm")
    assert np.array_equal(points, theirs["data"]["points"][:3].T, equal_nan=True)


def test_analog_channels_and_hidden_markers_are_passed_over(tmp_path):
    points = POINTS.copy()
    points[2, 1] = np.nan
    path = c3d_file(tmp_path / "a.c3d", points, analogs=5)
    assert np.array_equal(read_c3d(path)[2], points, equal_nan=True)
    path.write_bytes(path.read_bytes()[:-600])
    with pytest.raises(InputError, match="cut short"):
        read_c3d(path)


def packed(path, processor, scale, points):
    """A file as the format's manual lays it out."""
    order = ">" if processor == "MIPS" else "<"

    def words(values):
        return np.array(values, np.int64).astype(order + "u2").tobytes()

    def reals(values):
        if processor != "DEC":
            return np.array(values, order + "f4").tobytes()
        return (4 * np.array(values, "<f4")).view("<u2").reshape(-1, 2)[:, ::-1].tobytes()

    def entry(name, group, body):
        return struct.pack("bb", len(name), group) + name + words([len(body) + 3]) + body + b"\0"

    frames, markers = points.shape[:2]
    head = (
        b"\2\x50"
        + words([markers, 0, 1, min(frames, 65_535), 0])
        + reals([scale])
        + words([3, 0])
        + reals([100])
    )
    parameters = bytes([1, 0x50, 1, {"Intel": 84, "DEC": 85, "MIPS": 86}[processor]]) + entry(
        b"POINT", -1, b""
    )
    numbers = {b"USED": markers, b"FRAMES": min(frames, 65_535)}
    parameters += b"".join(entry(name, 1, b"\2\0" + words([value])) for name, value in numbers.items())
    parameters += entry(b"SCALE", 1, b"\4\0" + reals([scale])) + entry(b"RATE", 1, b"\4\0" + reals([100]))
    parameters += entry(b"LABELS", 1, bytes([255, 2, 2, markers]) + b"a bbc ")
    if frames > 65_535:
        parameters += entry(b"ACTUAL_START_FIELD", 2, b"\2\1\2" + words([1, 0])) + entry(b"TRIAL", -2, b"")
        parameters += entry(b"ACTUAL_END_FIELD", 2, b"\2\1\2" + words(divmod(frames, 2**16)[::-1]))
    rows = np.pad(points, ((0, 0), (0, 0), (0, 1))).ravel()
    data = reals(rows) if scale < 0 else words(rows / scale)
    path.write_bytes(head.ljust(512, b"\0") + parameters.ljust(512, b"\0") + data + bytes(-len(data) % 512))
    return path


@pytest.mark.parametrize("scale", [-1, 0.5])
@pytest.mark.parametrize("processor", ["Intel", "DEC", "MIPS"])
def test_each_kind_of_number_is_read(processor, scale, tmp_path):
    time_s, names, points, _ = read_c3d(path := packed(tmp_path / "a.c3d", processor, scale, POINTS))
    assert (time_s[-1], names, points.tolist()) == (0.06, ["a", "bb", "c"], POINTS.tolist())
    if processor != "MIPS":  # which ezc3d does not read
        assert pytest.approx(POINTS, abs=1e-6) == ezc3d.c3d(str(path))["data"]["points"][:3].T


def test_a_trial_longer_than_the_header_can_count_is_whole(tmp_path):
    points = np.tile(POINTS, (10_000, 1, 1))
    assert np.array_equal(read_c3d(packed(tmp_path / "a.c3d", "Intel", -1, points))[2], points)
