"""A clean file for each reader of text, and how to read it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from armtrack_ros.evaluation import JOINT_COLUMNS, read_arms
from armtrack_ros.paper.shapes import SHIPPED, ShapeModel
from armtrack_ros.paper.training import COLUMNS, read_contours
from ball3d_ros.calibration_file import load_calibration
from ball3d_ros.inputs import Source, read_landmarks
from ball3d_ros.settings import FrameSettings, ViewSettings
from drafting_ros.distance_table import read_distances
from drafting_ros.evaluation.kitti import read_labels, read_lens
from drafting_ros.pipeline import Setup
from drafting_ros.race.roster import entries_of
from drafting_ros.rules import load_rule
from drafting_ros.settings import Mount
from drafting_ros.simulation.scenario import DEMO_SCENARIO, load_scenario
from drafting_ros.training.labels import read_boxes
from pedal_ros.inputs.mocap_files import read_capture
from pedal_ros.inputs.tables import read_brake_table, read_track
from rowing_ros.files.plain import mapped_layouts
from rowing_ros.files.recognise import read_recording
from rowing_ros.settings import FileSettings
from rowing_ros.squad import read_lineup
from sport_core.camera import Camera, camera_yaml, load_camera
from sport_core.footage_settings import FootageSettings
from sport_core.text import read_text
from tournament_ros.reading.format_file import format_path, read_format_file
from tournament_ros.reading.games import game_rows
from tournament_ros.reading.layouts import TeamSheet
from tournament_ros.reading.teams import read_teams

DATA = Path(__file__).parents[3] / "shared" / "data"
LENS = Camera(1280, 720, 1010.5, 1009.25, 640.5, 358.0, distortion=(-0.08, 0.01, 1e-05, 0.0, 0.0))
RULE = """\
name: Côte 2024
zone_length_m: 10.5
allowed_s: 25
offences: [staying, drop_back]
exempt_times:
  - {name: aid station, start_s: 1200, end_s: 1260.5}
"""
MOUNT = "format_version: 1\ncamera_height_m: 0.95\ntilt_deg: 12\nerrors:\n  fused: {scale: 1.02}\n"
ROSTER = """\
recording,athlete,camera_height_m,tilt_deg,start
côte 1.mp4,Zoë Åberg,0.95,-2.5,2024-01-31T07:15:30.500
b.mp4,Bø,1.125,3,2024-02-01T13:20:00.000
"""
TRC = "PathFileType\t4\t(X/Y/Z)\tride.trc\nDataRate\tNumFrames\tUnits\n100\t6\tmm\n"
TRC += "Frame#\tTime\theel\t\t\ttoe\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n"
ERG = "Stroke Number,Time (seconds),Distance (meters),Pace (seconds per 500m),Stroke Rate\n"
KITTI = "{} 3 Cyclist 0 0 -1.5 600.5 150.25 660.0 290.5 1.7 0.6 1.8 0.5 1.6 9.{} -1.57\n"
TALOS = "{} ACCEL {} 1.5,-4.8{},8.3@@\n"


@dataclass(frozen=True)
class Sample:
    reader: str
    file_name: str
    kind: str
    """Which variations suit it."""
    text: str = field(repr=False)
    read: Callable[[Path], object]
    separator: str = ","
    real: bool = False


def table(header, row, count=8, separator=","):
    return header + "".join(separator.join(map(str, row(n))) + "\n" for n in range(count))


def moment(n):
    return f"2024-02-01T13:15:{n / 4:06.3f}"


def _roster(path):
    for name in ("côte 1.mp4", "b.mp4"):
        path.with_name(name).touch()
    entries, unused = entries_of(path.parent, path.parent / "out", path, FootageSettings(), Setup())
    seen = [(e.name, e.athlete, e.setup.mount, e.start and e.start.time(), e.fault) for e in entries]
    return seen, unused


def _lineup(path):
    outing = SimpleNamespace(name="Régate", seats=[1, 2], recording=SimpleNamespace(path=Path("a.csv")))
    return read_lineup(path, [outing], [])


def _games(path):
    return [(row.first, row.second, row.share) for row in game_rows(TeamSheet(path))]


def _rowing(path):
    return read_recording(path, FileSettings(impulses_per_turn=2, inertia_kg_m2=0.72, drag_factor=32000))


def _drafting():
    header, riders = "time_s,rider,distance_m,sigma_m,lateral_m\n", ("Zoë Åberg", "Bø")
    for time in (lambda n: 999.25 + n / 4, moment):
        text = table(header, lambda n, time=time: (time(n), riders[n % 2], 8.125 + n, 0.25, -0.5))
        yield Sample("drafting: distances", "gaps.csv", "table", text, read_distances)
    yield Sample("drafting: roster", "roster.csv", "table", ROSTER, _roster)
    yield Sample("camera", "camera.yaml", "yaml", camera_yaml(LENS), load_camera)
    yield Sample("drafting: rule", "rule.yaml", "settings", RULE, lambda path: load_rule(str(path)))
    yield Sample("drafting: mount", "mount.yaml", "settings", MOUNT, lambda path: Mount(mount=path).known)
    scenario = DEMO_SCENARIO.read_text() + "stabilised: true\n"
    yield Sample("drafting: scenario", "ride.yaml", "settings", scenario, load_scenario)
    boxes = "0 0.512 0.6 0.125 0.25\n0 0.2 0.55 0.05 0.1\n"
    yield Sample("drafting: YOLO labels", "1.txt", "labels", boxes, lambda path: read_boxes(path, LENS.size))
    labels = "".join(KITTI.format(n, n) for n in range(4))
    yield Sample("drafting: KITTI", "0000.txt", "labels", labels, read_labels)
    yield Sample(
        "drafting: KITTI",
        "calib.txt",
        "labels",
        "P2: 721.5 0 609.5 44.8 0 721.5 172.8 0.2 0 0 1 0\n",
        read_lens,
    )


def _rowing_samples():
    text = table(ERG, lambda n: (n + 1, 3.5 * n + 2, 970.5 + 12 * n, 143.9, 19))
    yield Sample("rowing: devices' rows", "erg.csv", "table", text, _rowing)
    header = "time_s,seat,side,angle_deg,force_n,speed_m_s\n"
    text = table(header, lambda n: (moment(n), 1 + n % 2, "port", 7.5 * n - 50, 990.5 + 9 * n, 4.125))
    yield Sample("rowing: plain CSV", "oars.csv", "table", text, _rowing)
    header = "=====\tParameter Info\nParameter\tValue\tUnits\nSweep Oar Inboard\t114.5\tcm\n=====\tPeriodic\n"
    header += "Time\tGateAngle\tGateForceX\n\t1\t1\n"
    text = table(header, lambda n: (960 + 20 * n, 7.5 * n - 50, 20.125 + n), separator="\t")
    yield Sample("rowing: Peach", "eight.txt", "export", text, _rowing, "\t")
    text = "".join(TALOS.format(1_288_708_916_000 + 30 * n, 30_000_000 * n, n) for n in range(6))
    yield Sample("rowing: Talos", "talos.txt", "log", text, _rowing)
    text = "outing,seat,rower,side\nRégate,1,Zoë Åberg,port\nRégate,stroke,Bø,\n"
    yield Sample("rowing: line-up", "lineup.csv", "table", text, _lineup)
    text = "time_s: [t, ms]\nangle_deg: [theta, -57.3]\nforce_n: load\n"
    yield Sample("rowing: column map", "map.yaml", "yaml", text, mapped_layouts)


def _pedal():
    text = table("time_s,x1_px,y1_px,x2_px,y2_px\n", lambda n: (n / 8, 990.5 + 9 * n, 540.25, 1036, 20.125))
    yield Sample("pedal: markers, gyroscope", "markers.csv", "table", text, read_track)
    text = table("time_s,gyro_z_rad_s,accel_x_m_s2\n", lambda n: (n / 8, -9.125 - n, 0.5))
    yield Sample("pedal: markers, gyroscope", "gyro.csv", "table", text, read_track)
    text = table("time_s,brake_torque_nm,cadence_rpm\n", lambda n: (n, 20.5 + n, 90))
    yield Sample("pedal: brake", "brake.csv", "table", text, read_brake_table)
    text = table(
        TRC, lambda n: (n + 1, n / 100, 283.9 + n, 1255.125, -190.4, *[("", 7.5)[n % 2]] * 3), 6, "\t"
    )
    yield Sample("pedal: TRC", "ride.trc", "export", text, read_capture, "\t")


def _ball3d():
    def view(path):
        seen = Source(path, "auto:1920x1080", ViewSettings()).read()
        return seen.times_s, seen.pixels

    def landmarks(key):
        return lambda path: vars(read_landmarks(FrameSettings(**{key: path}), 2)) | {"source": ""}

    text = table("time_s,x_px,y_px\n", lambda n: (n / 40, 980.5 + 9 * n, 400.125 - n))
    yield Sample("ball3d: detections", "left.csv", "table", text, view)
    text = "view,x_px,y_px\n1,310.5,620\n1,1610,640\n1,1350,410\n1,560,400\n"
    yield Sample("ball3d: marks, positions", "marks.csv", "table", text, landmarks("marks"))
    text = "x_m,y_m,z_m\n-2.5,0,1.125\n3,1.5,1.2\n"
    yield Sample("ball3d: marks, positions", "places.csv", "table", text, landmarks("positions"))
    station = {"size_px": LENS.size, "camera_matrix": LENS.matrix.ravel().tolist(), "readout_s": 0.01}
    station |= {"distortion_model": LENS.model, "distortion_coefficients": LENS.distortion, "noise_px": 0.5}
    cameras = [station | {"position_m": [x_m, 0, 1.5], "rotation_rad": [0.1, 2, 0]} for x_m in (-2, 3)]
    saved = {"format_version": 1, "scale_from": "table", "at_table": True, "air": None, "cameras": cameras}
    text = json.dumps(saved, indent=1) + "\n"
    yield Sample(
        "ball3d: calibration", "calibration.json", "yaml", text, lambda path: load_calibration(path, 2)
    )


def _armtrack():
    text = table(
        ",".join(["frame", *JOINT_COLUMNS]) + "\n", lambda n: (n, 990.5 + 9 * n, 300, 80.125, 9, 7, 5)
    )
    yield Sample("armtrack: labels", "labels.csv", "table", text, read_arms)
    turn = np.linspace(0, 2 * np.pi, len(COLUMNS) // 2)
    outline = np.column_stack([1000 - 90 * np.cos(turn), 500 + 20 * np.sin(turn)]).ravel()
    text = table(",".join(COLUMNS) + "\n", lambda n: (outline + n).round(2), 5)
    yield Sample("armtrack: contours", "contours.csv", "table", text, read_contours)
    model = ShapeModel.load(SHIPPED)
    text = model.model_copy(update={"modes": model.modes[:1]}).model_dump_json() + "\n"
    yield Sample("armtrack: shape model", "shape.json", "yaml", text, ShapeModel.load)


def _tournament():
    for name, text in {
        "elo": "team,elo,seed\nCuraçao,1512.5,2\nCôte d'Ivoire,1688,1\nBø,990,3\n",
        "strength": "team,strength\nCuraçao,1.5\nCôte d'Ivoire,2.125\nBø,0.75\n",
        "square": "team,Curaçao,Bø,São Tomé\nCuraçao,0.5,0.6,0.75\nBø,0.4,0.5,0.7\nSão Tomé,0.25,0.3,0.5\n",
        "pairs": "team,opponent,probability\nCuraçao,Bø,0.6\nBø,São Tomé,0.7\nCuraçao,São Tomé,0.75\n",
    }.items():
        yield Sample("tournament: teams", f"{name}.csv", "table", text, read_teams)
    text = (
        "date,home,away,home_score,away_score\n"
        + f"{moment(0)},Curaçao,São Tomé,2,1\n{moment(1)},Bø,Curaçao,,\n"
    )
    yield Sample("tournament: games", "played.csv", "table", text, _games)
    yield Sample(
        "tournament: format", "cup.yaml", "yaml", format_path("classic").read_text(), read_format_file
    )


def made_samples():
    return [
        s for suite in (_drafting, _rowing_samples, _pedal, _ball3d, _armtrack, _tournament) for s in suite()
    ]


def real_samples():
    """The long ones are cut to their first lines."""
    for reader, pattern, kind, read, lines in [
        ("rowing: devices' rows", "rowing/erg_strokes/*.csv", "export", _rowing, 300),
        ("rowing: devices' rows", "rowing/nk_speedcoach/*.csv", "export", _rowing, 150),
        ("rowing: devices' rows", "rowing/quiske/*.csv", "export", _rowing, 30),
        ("rowing: Peach", "rowing/peach_eight/*.txt", "export", _rowing, 800),
        ("rowing: Peach", "rowing/peach_trace_only/*.csv", "export", _rowing, 300),
        ("rowing: PM5 capture", "rowing/pm5_ble/*.csv", "export", _rowing, 1000),
        ("rowing: flywheel", "rowing/orm_flywheel/WRX*.csv", "export", _rowing, 1000),
        ("rowing: Talos", "rowing/talos_boat_imu/*.txt", "log", _rowing, 1000),
        ("pedal: TRC", "pedal/cycling_mocap/*.trc", "export", read_capture, 100),
        ("drafting: KITTI", "drafting/kitti_tracking/label_02/0012.txt", "labels", read_labels, 1000),
        ("drafting: KITTI", "drafting/kitti_tracking/calib/0012.txt", "labels", read_lens, 100),
    ]:
        for path in sorted(DATA.glob(pattern)):
            kept = read_text(path).splitlines()[:lines]
            separator = max(",;\t", key=kept[1].count)
            yield Sample(reader, path.name, kind, "\n".join(kept) + "\n", read, separator, real=True)
