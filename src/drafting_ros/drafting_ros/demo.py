"""The demo: a rendered ride is judged, and the result is set beside the truth."""

import time
from pathlib import Path
from typing import TextIO

import numpy as np

from drafting_ros.analysis import analyze
from drafting_ros.evaluation.scoring import read_samples, score
from drafting_ros.evidence.dossier import recover
from drafting_ros.observations import CYCLIST, Verdicts
from drafting_ros.pipeline import Setup
from drafting_ros.recorded import report_recorded
from drafting_ros.settings import DetectorSettings, VerdictSettings
from drafting_ros.simulation.film import Film, cached
from drafting_ros.simulation.scenario import DEMO_SCENARIO, load_scenario
from sport_core.footage_settings import FootageSettings
from sport_core.models.store import exported
from sport_core.results import Summary

RULE = "10m20s"
RENDERED = "This ride is rendered, not filmed."
NARRATE_EVERY_S = 2


def run_demo(out: Path, on_ros: bool, console: TextIO) -> Summary:
    print(f"A rendered ride goes through a real detector, under the rule {RULE}.", file=console, flush=True)
    exported(DetectorSettings().model)
    film = cached(load_scenario(DEMO_SCENARIO))
    if on_ros:
        bag = out / time.strftime("bag-%Y%m%d-%H%M%S")
        evidence = bag.with_name(bag.name.replace("bag", "evidence"))
        _run_graph(film, bag, evidence, out / "launch", console)
        summary = report_recorded(bag, out, [RENDERED])
        print(f"Bag: {bag}", file=console)
        if evidence.exists():
            recover(evidence)
        for page in evidence.glob("*/index.html"):
            print(f"Evidence: {page}", file=console)
    else:
        setup = Setup(mount=film.mount, verdict=VerdictSettings(rule=RULE))
        summary = analyze(film.video, out, FootageSettings(camera=film.camera_file), setup, True, [RENDERED])
    _compare(film, out, console)
    return summary


def _run_graph(film: Film, bag: Path, evidence: Path, logs: Path, console: TextIO) -> None:
    from drafting_ros.messages import VERDICTS
    from sport_core.ros.launching import launched, require_ros

    require_ros()
    from sport_core.ros.listening import listen

    truth = film.truth()
    every = round(NARRATE_EVERY_S * film.scenario.rate_hz)

    def narrate(verdicts: Verdicts) -> None:
        if verdicts.frame % every and not verdicts.calls:
            return
        line = f"{verdicts.frame / film.scenario.rate_hz:5.1f} s"
        for verdict in verdicts.verdicts:
            gap = verdict.gap
            actor = max(truth[verdicts.frame], key=lambda actor: actor.box.iou(gap.box), default=None)
            if gap.kind == CYCLIST and actor:
                state = (
                    "CALLED"
                    if verdict.called
                    else f"{verdict.in_zone_s:.0f} s in"
                    if verdict.in_zone_s
                    else ""
                )
                line += f" | #{gap.rider} {gap.distance_m:4.1f} m (true {actor.distance_m:4.1f}) {state:7}"
        print(line, file=console, flush=True)

    arguments = {
        "source": film.video,
        "camera": film.camera_file,
        "rule": RULE,
        "model": DetectorSettings().model,
    }
    replay = {"lockstep": True, "exit_at_end": True, "image_transport": "compressed", "record": True}
    replay["record_jpeg"] = True
    print(
        "Starting camera > detector > tracker > distance > probability, a witness and a recorder.",
        file=console,
        flush=True,
    )
    everything = {**arguments, **replay, **film.mount.model_dump(), "output_bag": bag.absolute()}
    everything["evidence_folder"] = evidence.absolute()
    with launched("bike.launch.xml", everything, logs) as graph:
        listen(VERDICTS, narrate, graph)


def _compare(film: Film, out: Path, console: TextIO) -> None:
    result = score(read_samples(out / "distances.csv"), film.truth())
    print("\nrider   measured       true   mean error", file=console)
    for rider in sorted(result.actors_by_rider()):
        pairs = [
            (sample.distance_m, truth.distance_m) for sample, truth in result.pairs if sample.rider == rider
        ]
        measured_m, true_m = np.array(pairs).T
        error_m = np.abs(measured_m - true_m).mean()
        print(f"{rider:5} {measured_m.mean():8.2f} m {true_m.mean():8.2f} m {error_m:10.2f} m", file=console)
    print(f"Riders were found in {result.recall:.1%} of their frames from 3 to 22 m.", file=console)
    print(f"The mean error from 3 to 19 m is {result.mean_error_m:.2f} m.\n", file=console)
