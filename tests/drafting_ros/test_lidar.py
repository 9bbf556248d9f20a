import json

import numpy as np
import pytest
from scipy.spatial import cKDTree

from drafting_ros.lidar.clocks import clock_offset_s
from drafting_ros.lidar.clusters import find_clusters
from drafting_ros.lidar.error_model import PAIR, fit_errors
from drafting_ros.lidar.ground import find_ground
from drafting_ros.lidar.rig import NO_ROAD, Rig
from drafting_ros.lidar.scans import Scan, decode_cloud, encode_cloud, read_scans
from drafting_ros.lidar.survey import SAMPLE, Series
from drafting_ros.settings import LidarSettings, Mount
from drafting_ros.simulation.lidar import Scanner
from drafting_ros.simulation.renderer import Renderer
from drafting_ros.simulation.scenario import Scenario
from sport_core.errors import InputError


def test_a_bags_packets_decode_to_the_reference_cloud(real_data):
    folder = real_data / "drafting/vlp16"
    *_, last = read_scans(folder / "rosbag2_sqlite3")
    data = next(folder.glob("*.pcd")).read_bytes().partition(b"DATA binary\n")[2]
    reference = np.ndarray((14831, 3), "<f4", data, 0, (32, 4))
    for one, other in ((last.points_m, reference), (reference, last.points_m)):
        assert (cKDTree(other).query(one)[0] < 0.05).mean() > 0.99


def test_a_capture_is_read_and_other_files_are_refused(real_data, tmp_path):
    scans = list(read_scans(real_data / "drafting/vlp16/sample_velodyne_vlp16_gps.pcap"))
    assert np.diff([scan.stamp_ns for scan in scans[:3]]) == pytest.approx(1e8, rel=0.03)
    assert min(len(scan.points_m) for scan in scans) > 15_000
    (tmp_path / "text.pcap").write_text("no packets here, only words")
    with pytest.raises(InputError, match="not a readable capture"):
        list(read_scans(tmp_path / "text.pcap"))
    with pytest.raises(InputError, match="no LiDAR topic"):
        list(read_scans(real_data / "drafting/rosbag2/mcap_talker"))


@pytest.mark.parametrize(("frame", "cyclists"), [("000035", 1), ("000134", 5)])
def test_kittis_cyclists_are_clusters_at_their_labelled_ranges(frame, cyclists, real_data):
    folder = real_data / "drafting/kitti_frames/object"
    points_m = np.fromfile(folder / f"velodyne/{frame}.bin", "<f4").reshape(-1, 4)[:, :3].astype(float)
    lines = (line.split() for line in (folder / f"calib/{frame}.txt").read_text().splitlines() if line)
    matrices = {words[0]: np.array(words[1:], float).reshape(3, -1) for words in lines}
    to_camera, ground = matrices["R0_rect:"] @ matrices["Tr_velo_to_cam:"], find_ground(points_m)
    centroids_m = np.array(
        [c.centroid_m[:2] for c in find_clusters(ground.raised(points_m), np.zeros(len(points_m)))]
    )
    labels = [
        line.split()
        for line in (folder / f"label_2/{frame}.txt").read_text().splitlines()
        if "Cyclist" in line
    ]
    assert len(labels) == cyclists
    for label in labels:
        centre_m = np.linalg.solve(to_camera[:, :3], np.array(label[11:14], float) - to_camera[:, 3])
        centre_m = ground.raised(centre_m[None])[0, :2]
        nearest_m = centroids_m[np.linalg.norm(centroids_m - centre_m, axis=1).argmin()]
        assert np.linalg.norm(nearest_m - centre_m) < 0.5
        assert np.linalg.norm(nearest_m) == pytest.approx(np.linalg.norm(centre_m), abs=0.3)


@pytest.mark.parametrize("lidar", [{"lateral_m": 2.5, "height_m": 1.3}, {"place": "leader"}])
def test_the_simulated_gap_is_within_a_tenth_of_a_metre_and_bystanders_have_none(lidar):
    actors = [
        {"path": [(0, 3.5, 0.3), (7, 19, -0.3)]},
        {"kind": "spectator", "path": [(0, -20, -2), (7, 50, -2)]},
    ]
    scenario = Scenario(seed=9, duration_s=7, width_px=160, height_px=120, actors=actors, lidar=lidar)
    rig = Rig(LidarSettings(lidar_place=scenario.lidar.place, lidar_yaw_deg=90))
    errors_m, riders = [], set()
    for index, scan in enumerate(Scanner(Renderer(scenario), scenario.lidar)):
        turned = Scan(scan.stamp_ns, scan.points_m[:, [1, 0, 2]] * (1, -1, 1), scan.times_s)
        for gap in rig.update(decode_cloud(encode_cloud(turned), "")).gaps:
            errors_m.append(gap.distance_m - scenario.actors[0].place_m(index / 10)[0])
            riders.add(gap.rider)
    assert (len(riders), len(errors_m) > 60) == (1, True)
    assert np.percentile(np.abs(errors_m), 95) < 0.1


def test_an_empty_or_senseless_cloud_is_a_fault_and_no_gap():
    rig = Rig(LidarSettings())
    for stamp_ns, points_m in enumerate((np.empty((0, 3)), np.full((99, 3), np.nan), np.zeros((99, 3)))):
        gaps = rig.update(decode_cloud(encode_cloud(Scan(stamp_ns, points_m, np.zeros(len(points_m)))), ""))
        assert (gaps.fault, gaps.gaps) == (NO_ROAD, ())


def series(distance_m, start_s, end_s, rate_hz):
    samples = np.zeros(round((end_s - start_s) * rate_hz), SAMPLE)
    samples["time_s"] = np.arange(len(samples)) / rate_hz
    samples["distance_m"] = distance_m(samples["time_s"] + start_s)
    return Series(0, len(samples), end_s - start_s, samples)


def test_a_clock_offset_of_minutes_is_found_and_a_steady_or_repeating_gap_gives_none():
    random = np.random.default_rng(0)
    knots = np.cumsum(random.uniform(3, 8, 200)), random.uniform(4, 18, 200)
    for gap_m, expected_s in (
        (lambda t: np.interp(t, *knots), 412.34),
        (lambda t: 9 + 0 * t, None),
        (lambda t: 9 + 3 * np.sin(t / 2), None),
    ):
        camera = series(
            lambda t, gap_m=gap_m: 1.06 * gap_m(t) - 0.2 + random.normal(0, 0.1, len(t)), 0, 600, 30
        )
        assert clock_offset_s(camera, series(gap_m, 412.34, 500, 10)) == pytest.approx(expected_s, abs=0.02)


@pytest.mark.parametrize(("riders", "scale"), [(1, 1.02), (40, 1.08)])
def test_it_takes_many_riders_to_move_the_scale_and_one_to_widen_sigma(riders, scale):
    pairs, random = np.zeros(100 * riders, PAIR), np.random.default_rng(0)
    pairs["rider"], pairs["lidar_m"], pairs["sigma_m"], pairs["shared_sigma_m"] = (
        np.arange(len(pairs)) // 100,
        10.8,
        0.224,
        0.2,
    )
    pairs["distance_m"] = random.normal(10, 0.3, len(pairs))
    model = fit_errors(pairs, 0)
    assert (model.scale, model.own_factor) == (pytest.approx(scale, abs=0.01), pytest.approx(3, rel=0.2))
    assert model.shared_factor > 2 if riders == 1 else 0.5 <= model.shared_factor < 1


def test_validate_finds_the_clock_and_writes_a_mount_that_analyze_takes(rig_ride, sportsense, tmp_path):
    flags = [
        "--camera",
        rig_ride.camera_file,
        "--camera-height",
        0.9,
        "--tilt",
        3,
        "--out",
        tmp_path,
        "--json",
    ]
    summary = json.loads(
        sportsense("drafting", "validate", rig_ride.video, "--lidar", rig_ride.scans, *flags).stdout
    )
    assert summary["clock_offset_s"] == pytest.approx(rig_ride.scenario.lidar.late_s, abs=0.05)
    errors_m = {name: method["mae_m"] for name, method in summary["methods"].items()}
    assert errors_m.pop("fused") < min(0.3, *errors_m.values())
    assert list(errors_m) == ["paper", "exact", "wheel"]
    mount = Mount(mount=tmp_path / "mount.yaml")
    assert (mount.tilt_deg, mount.errors("wheel").scale) == (3, summary["methods"]["wheel"]["scale"])
