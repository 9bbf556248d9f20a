import csv
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sport_core.clock import to_ns
from sport_core.ergometers.cyclus2 import decode_line
from sport_core.ergometers.layouts import LAYOUTS, unpacked
from sport_core.ergometers.messages import ERGOMETER
from sport_core.ergometers.packets import PacketDecoder
from sport_core.ergometers.reading import ErgometerReading
from sport_core.errors import InputError
from sport_core.fit import read_fit

LBF = 4.4482216


def decoded(code, *packets, period_s=1):
    decoder = PacketDecoder()
    payloads = (bytes.fromhex(packet) if isinstance(packet, str) else packet for packet in packets)
    return [decoder.decode(code, payload, to_ns(n * period_s)) for n, payload in enumerate(payloads)]


@pytest.mark.parametrize(
    ("code", "packet", "expected"),
    [
        (
            "2ad1",
            "F800361600 7F000000 AA002E00 0200",
            {"rate_spm": 27, "strokes": 22, "pace_s": 127, "mean_pace_s": 0}
            | {"power_w": 170, "mean_power_w": 46, "resistance": 2},
        ),
        ("2ad1", "0101 0900 7503 0E", {"energy_kcal": 9, "hourly_kcal": 885, "minutely_kcal": 14}),
        ("2ad1", "050A B70000 00 4B00", {"distance_m": 183, "heart_rate_bpm": 0, "elapsed_s": 75}),
        (
            "2ad2",
            "FE02 0000 F002 0000 0000 1D0000 1400 0000 0000 5B",
            {"mean_speed_m_s": 7.52 / 3.6, "distance_m": 29, "resistance": 20, "heart_rate_bpm": 91}
            | dict.fromkeys(["speed_m_s", "cadence_rpm", "mean_cadence_rpm", "power_w", "mean_power_w"], 0),
        ),
        (
            "2ad2",
            "5408 0000 0000 000000 0000 3100",
            {"speed_m_s": 0, "cadence_rpm": 0, "distance_m": 0, "power_w": 0, "elapsed_s": 49},
        ),
        (
            "2a63",
            "2C00 0000 9F00 0C00 E542",
            {"power_w": 0, "summed_torque_nm": 159 / 32, "crank_turns": 12, "crank_ticks": 17125},
        ),
    ],
)
def test_real_packets_give_the_values_that_their_owners_reported(code, packet, expected):
    assert unpacked(code, bytes.fromhex(packet)) == pytest.approx(expected)


def test_the_pm5_capture_ends_as_its_monitor_did(real_data):
    decoder, last, strokes = PacketDecoder(), {}, {}
    with (real_data / "rowing/pm5_ble/row100m_notifications.csv").open() as file:
        for row in csv.DictReader(file):
            if reading := decoder.decode(row["characteristic"], bytes.fromhex(row["payload_hex"]), 0):
                said = {name: value for name, value in vars(reading).items() if value is not None}
                last |= said
                if reading.peak_force_n:
                    strokes[reading.strokes] = strokes.get(reading.strokes, {}) | said
    expected = {"elapsed_s": 25, "distance_m": 100, "strokes": 10, "drag_factor": 96, "speed_m_s": 4.085}
    expected |= {"rate_spm": 23, "power_w": 191, "energy_kcal": 6}
    assert {name: last[name] for name in expected} == pytest.approx(expected)
    assert "heart_rate_bpm" not in last
    assert list(strokes) == list(range(1, 11))
    assert "stroke_work_j" not in strokes[1]
    assert [strokes[n]["recovery_time_s"] for n in (1, 2)] == pytest.approx([1.8, 1.87])
    assert (strokes[10]["peak_force_n"], strokes[10]["stroke_work_j"]) == pytest.approx((169.9 * LBF, 502.7))


def test_absent_is_not_zero_and_odd_packets_are_read():
    first, second = decoded("2AD1", "2000 2C0100 1300", "000B 2C0100 0100 0200 03 00 0500")
    assert (first.power_w, second.power_w, second.heart_rate_bpm) == (19, None, None)
    assert decoded("2ad2", "0000 100E")[0].speed_m_s == pytest.approx(10)
    assert decoded("2ad1", "0080 2C0100 FFFFFFFF")[0].rate_spm == 22
    assert decoded("00002a63-0000-1000-8000-00805f9b34fb", "0000 FFFF")[0].power_w == -1
    with pytest.raises(InputError, match="has 3 bytes and needs 7"):
        decoded("2ad1", "2000 2C")


def test_a_rate_that_leaps_without_a_stroke_is_not_believed():
    readings = decoded("2ad1", "00002C0500", "0000840500", "00002C0500", "0000500600")
    assert [reading.rate_spm for reading in readings] == [22, None, 22, 40]


def test_cadence_survives_both_counters_wrapping_and_falls_to_zero_at_rest():
    events = [(65535, 65000), (0, 147), *[(0, 147)] * 4, (1, 9000), (2, 10024)]
    readings = decoded("2a63", *(struct.pack("<HhHH", 0x20, 200, *event) for event in events))
    assert [r.cadence_rpm for r in readings] == pytest.approx(
        [None, 90, None, None, None, 0, None, 60], abs=0.1
    )


def test_balance_needs_a_named_side_and_some_power():
    packets = (struct.pack("<HhB", flags, power_w, 90) for flags, power_w in [(3, 200), (1, 200), (3, 0)])
    assert [r.right_share_percent for r in decoded("2a63", *packets)] == [55, None, None]


def test_a_force_curve_that_lost_its_end_is_not_joined_to_the_next():
    readings = decoded("003d", "3200 0100 0200", "3201 0300 0400", "2200 0A00 1400", "2101 1E00", "2101 0100")
    assert [reading is not None for reading in readings] == [False, False, False, True, False]
    assert readings[3].force_curve_n == pytest.approx([10 * LBF, 20 * LBF, 30 * LBF])
    assert ERGOMETER.decode(ERGOMETER.encode(readings[3])) == readings[3]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.sampled_from([*LAYOUTS, "003d"]), st.lists(st.binary(max_size=24), max_size=3))
def test_any_bytes_give_a_reading_or_a_clear_refusal(code, packets):
    try:
        readings = decoded(code, *packets)
    except InputError:
        return
    assert all(reading is None or isinstance(reading, ErgometerReading) for reading in readings)


def test_the_makers_example_of_a_cyclus2_line():
    reading = decode_line("data:7,0,0,0,0,0,67,0,6.59,0,0,0,0,53,17", 0)
    assert (reading.heart_rate_bpm, reading.development_m, reading.power_w) == (67, 6.59, 0)
    assert decode_line("ok", 0) is None
    with pytest.raises(InputError, match="a damaged line"):
        decode_line("data:6,0,0", 0)


def test_a_fit_file_is_read_whole_or_refused(real_data, tmp_path):
    path = real_data / "pedal/cycling_fit/edge800_indoor.fit"
    records = read_fit(path)["record"]
    assert (len(records), sum("power" in record for record in records)) == (2263, 2222)
    (tmp_path / "cut.fit").write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged or cut short"):
        read_fit(tmp_path / "cut.fit")
