"""Films a simulated ride, analyses the video, and scores it against the ride's true torque."""

from pathlib import Path

from pedal_ros.analysis import Sources, analyze
from pedal_ros.pipeline import Setup
from pedal_ros.results import write_columns
from pedal_ros.settings import BrakeSettings, MethodSettings, ReferenceSettings
from pedal_ros.simulation.film import LEDS, film
from pedal_ros.simulation.rider import Rider, Truth
from pedal_ros.simulation.sensors import Rig, Scene
from sport_core.results import Summary, result_folder

RIDER = Rider(seed=1, duration_s=25, asymmetry_percent=10)


def run_demo(out: Path) -> Summary:
    scene = Scene(Truth(RIDER), Rig())
    with result_folder(out) as folder:
        film(scene, LEDS, folder / "simulated_ride.mp4")
        time_s = scene.times_s(200)
        write_columns(
            folder / "true_torque.csv", {"time_s": time_s, "torque_nm": scene.truth(time_s).torque_nm}
        )
    setup = Setup(RIDER.bike.model_copy(update={"crank_flex_mm_kn": 0.0}), MethodSettings(side="right"))
    sources = Sources(
        BrakeSettings(brake_torque_nm=RIDER.brake_torque_nm),
        reference=ReferenceSettings(reference=out / "true_torque.csv", reference_offset_s=0),
    )
    return analyze(out / "simulated_ride.mp4", out, setup, sources)
