"""The live stages, without ROS."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from rowing_ros.columns import ACCEL
from rowing_ros.files.recognise import read_recording
from rowing_ros.lines import LineFormat, parse_nmea
from rowing_ros.live import LiveErgometer, LiveStrokes
from rowing_ros.outing import analyse
from rowing_ros.playback import Playback
from rowing_ros.settings import RigSettings
from rowing_ros.simulation import CAMP, row
from sport_core.bags import BagWriter, Record
from sport_core.ergometers.messages import ERGOMETER
from sport_core.ergometers.packets import PacketDecoder
from sport_core.errors import InputError


def test_each_stroke_is_told_within_a_stroke_of_its_finish_and_as_analyze_has_it():
    recording = row(CAMP[:2], 9, seed=4, rate_spm=44, rests_after=[5]).recording
    live, told, looked_s = LiveStrokes(RigSettings()), [], 0
    for record in Playback(recording, recording.rig).records():
        if record.topic != "rig":
            live.collector.add(record.topic, record.data)
        if (now_s := record.received_ns / 1e9) > looked_s + 0.3:
            looked_s, rows = now_s, live.update(now_s)
            told += [] if rows is None else [rows.assign(told_s=now_s)]
    strokes, offline = pd.concat(told, ignore_index=True), analyse("", recording).strokes
    assert (strokes["told_s"] - strokes["time_s"] - strokes["drive_s"] < 60 / offline["rate_spm"]).all()
    same = ["stroke", "seat", "piece", "time_s", "catch_deg", "finish_slip_deg", "work_j"]
    pd.testing.assert_frame_equal(strokes[same], offline[same])
    later = offline["recovery_s"].notna()  # the first of a piece has no rate until the next
    assert strokes.loc[later, "power_w"].tolist() == pytest.approx(offline.loc[later, "power_w"].tolist())
    assert strokes.loc[later, "check_m_s2"].tolist() == pytest.approx(
        offline.loc[later, "check_m_s2"].tolist(), rel=0.05
    )


def test_a_pm5s_strokes_are_told_once_each_and_its_bag_holds_the_same(data, tmp_path):
    decoder, live = PacketDecoder(), LiveErgometer()
    packets = pd.read_csv(data / "pm5_ble/row100m_notifications.csv", dtype=str).to_numpy()
    readings = (
        decoder.decode(kind, bytes.fromhex(payload), int(ms) * 10**6) for ms, kind, payload in packets
    )
    readings = list(filter(None, readings))
    strokes = pd.concat([*map(live.update, readings), live.flush()])
    assert strokes["stroke"].tolist() == list(range(1, 11))
    assert strokes["power_w"].iloc[-1] == 191
    with closing(BagWriter(tmp_path / "erg")) as bag:
        for reading in readings:
            bag.write(
                Record("/club/ergometer", reading.stamp_ns, ERGOMETER.encode(reading)), ERGOMETER.type_name
            )
    assert read_recording(tmp_path / "erg").log["work_j"][1:].tolist() == strokes["work_j"].tolist()[1:]


def test_lines_that_come_in_bursts_keep_the_devices_spacing():
    lines = LineFormat("time_s:ms, -, accel_x_m_s2:g", ACCEL.__contains__)
    sent_s = np.arange(0, 10, 0.02)
    arrived_s = 500 + np.ceil(sent_s * 5 + 1e-6) / 5
    parsed = [
        lines.parse(f"{1000 * s:.0f}; x; 0.5", round(a * 1e9)) for s, a in zip(sent_s, arrived_s, strict=True)
    ]
    stamps_s = np.array([stamp_ns / 1e9 for stamp_ns, _ in parsed])
    assert np.diff(stamps_s).min() > 0
    assert stamps_s[50:] - sent_s[50:] == pytest.approx(500.02, abs=0.001)
    assert parsed[0][1]["accel_x_m_s2"] == pytest.approx(4.903325)
    assert lines.parse("0 x 1", 900 * 10**9)[0] == 900 * 10**9  # the device was restarted
    with pytest.raises(InputError, match="not the 3 values"):
        lines.parse("12,3", 0)


def test_nmea_is_checked():
    sentence = "$GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W*6A"
    assert parse_nmea(sentence) == pytest.approx((48.1173, 11.516667, 11.523556))
    assert parse_nmea("$GPRMC,,V,,,,,,,,,,N*53") is None
    with pytest.raises(InputError, match="damaged"):
        parse_nmea(sentence.replace("4807", "4907"))
