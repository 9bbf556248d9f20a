from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from drafting_ros.evidence.checking import verify_evidence
from drafting_ros.lidar.survey import Series, measure
from drafting_ros.messages import LIDAR_GAPS, VERDICTS
from drafting_ros.recorded import report_recorded
from drafting_ros.settings import LidarSettings
from sport_core.bags import Bag
from sport_core.camera import load_camera, save_camera
from sport_core.footage import Footage
from sport_core.footage_settings import FootageSettings
from sport_core.ros.launching import launched


def heard_on(watch, kind, topic, latched=False):
    from sport_core.ros.topics import quality

    heard = []
    watch.create_subscription(kind, topic, heard.append, quality(200, latched))
    return heard


def test_a_bike_records_video_with_its_calibration_and_shows_its_riders(
    watch, short_ride, short_rule, tmp_path
):
    from sensor_msgs.msg import Image
    from tf2_msgs.msg import TFMessage
    from visualization_msgs.msg import MarkerArray

    from sport_core.ros.topics import subscribe

    save_camera(replace(load_camera(short_ride.camera_file), focal_sigma=0.02), tmp_path / "camera.yaml")
    (tmp_path / "mount.yaml").write_text("camera_height_m: 0.9\ntilt_deg: 3\noffset_m: 1.4\n")
    (tmp_path / "p.yaml").write_text(f"/**: {{ros__parameters: {{bag_folder: {tmp_path}, split_mb: 0.5}}}}")
    markers, images = heard_on(watch, MarkerArray, "markers"), heard_on(watch, Image, "annotated")
    transforms, verdicts = heard_on(watch, TFMessage, "/tf_static", latched=True), []
    subscribe(watch, VERDICTS, verdicts.append)
    arguments = {name: tmp_path / f"{name}.yaml" for name in ("camera", "mount")}
    arguments |= {"source": short_ride.video, "rule": short_rule, "params_file": tmp_path / "p.yaml"}
    arguments |= {"model": "detr", "composed": True, "lockstep": True, "record": True, "exit_at_end": True}
    with launched("bike.launch.xml", arguments, tmp_path / "logs"):
        watch.until(lambda: len(verdicts) == 90 and not watch.count_publishers("/diagnostics"))

    wipe, *drawn = markers[-1].markers
    assert (wipe.action, images[-1].width) == (wipe.DELETEALL, 960)
    (label,) = [marker for marker in drawn if "CALLED" in marker.text]
    assert (label.pose.position.x, label.pose.position.y) == pytest.approx((-7.85, 0.5), abs=0.5)
    link, optical = (
        Rotation.from_quat([getattr(t.transform.rotation, a) for a in "xyzw"])
        for t in transforms[0].transforms
    )
    looks, rightward = (link * optical).apply([(0, 0, 1), (1, 0, 0)])
    assert (*looks, *rightward) == pytest.approx((-1, 0, -np.sin(np.radians(3)), 0, 1, 0), abs=0.002)

    (bag,) = tmp_path.glob("ride-*")
    footage = Footage(bag, FootageSettings())
    assert (footage.camera.focal_sigma, len(list(footage)) >= 89) == (0.02, True)
    assert len(list(bag.glob("*.mcap"))) > 1
    assert list(bag.glob("*.keep"))
    summary = report_recorded(bag, tmp_path / "result", evidence=True)
    assert (summary["frames"], summary["settings"]["focal_sigma"], summary["assumed"]) == (90, 0.02, [])
    assert len(verify_evidence(tmp_path / "result")) == 1


def test_the_rig_gives_the_commands_gaps_and_places_the_leader_even_with_a_full_disk(
    watch, diagnostics, rig_ride, tmp_path
):
    from tf2_msgs.msg import TFMessage

    from sport_core.ros.topics import subscribe

    gaps, transforms = [], heard_on(watch, TFMessage, "/tf")
    subscribe(watch, LIDAR_GAPS, gaps.append)
    awaited = f"lidar,recorder,{watch.get_name()}"
    (tmp_path / "p.yaml").write_text(
        f"/**: {{ros__parameters: {{reserve_gb: 1000000000, wait_for: '{awaited}'}}}}"
    )
    arguments = {"replay": True, "bag": rig_ride.scans, "rate": 0, "lockstep": True, "record": True}
    with launched("rig.launch.xml", arguments | {"params_file": tmp_path / "p.yaml"}, tmp_path / "logs"):
        watch.until(lambda: len(gaps) == Bag(rig_ride.scans).counts["/velodyne_points"])
        watch.until(lambda: any("the disk is full" in status[2] for status in diagnostics))
    assert np.array_equal(Series.of(gaps).samples, measure(rig_ride.scans, LidarSettings()).samples)
    places = {t.child_frame_id: t.transform.translation for t in transforms[-1].transforms}
    assert (places["velodyne"].z, places["base_link"].y) == pytest.approx((1, 3), abs=0.25)
