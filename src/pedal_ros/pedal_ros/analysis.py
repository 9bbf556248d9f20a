"""From a recording to a folder of results."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from pedal_ros.brake import BrakeLog
from pedal_ros.inputs.recordings import Recording, read_brake_log, read_recording
from pedal_ros.inputs.tables import MARKER_COLUMNS, read_series
from pedal_ros.pipeline import Setup, measure
from pedal_ros.plots import plot_along, plot_close_up, plot_curves
from pedal_ros.results import pedal_results, write_columns, write_page
from pedal_ros.revolutions import FEATURES
from pedal_ros.ride import Ride
from pedal_ros.settings import BrakeLogSettings, BrakeSettings, MocapSettings, ReferenceSettings
from pedal_ros.summary import FORMAT_VERSION, rounded, summarise
from pedal_ros.tracks import TURN, MarkerTrack, NoCrankError
from sport_core.camera import Floats
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.footage_settings import FootageSettings
from sport_core.results import Summary, versioned
from sport_core.tables import write_table

REVOLUTION_COLUMNS = ["revolution", "end_s", "duration_s", "cadence_rpm", "fault", "power_w", *FEATURES]


@dataclass(frozen=True)
class Sources:
    """How to read the recording, and what goes with it."""

    brake: BrakeSettings = field(default_factory=BrakeSettings)
    brake_log: BrakeLogSettings = field(default_factory=BrakeLogSettings)
    footage: FootageSettings = field(default_factory=FootageSettings)
    mocap: MocapSettings = field(default_factory=MocapSettings)
    reference: ReferenceSettings = field(default_factory=ReferenceSettings)

    @property
    def files(self) -> list[Path]:
        return [
            path for path in (self.brake_log.brake_log, self.footage.camera, self.reference.reference) if path
        ]


@contextmanager
def naming(path: object) -> Iterator[None]:
    try:
        yield
    except NoCrankError as error:
        raise InputError(path, error.cause) from None


def measure_file(path: Path, setup: Setup, sources: Sources) -> tuple[Recording, Ride]:
    brake = _given_brake(sources)
    with naming(path):
        recording = read_recording(path, sources.footage, sources.mocap, setup.method.side)
        if (brake := brake or recording.brake) is None:
            raise InputError(path, "the brake's torque is unknown; give --brake-torque or --brake-log")
        method = setup.method.model_copy(update={"side": setup.method.side or recording.side})
        return recording, measure(recording.track, brake, replace(setup, method=method))


def analyze(path: Path, out: Path, setup: Setup, sources: Sources) -> Summary:
    recording, ride = measure_file(path, setup, sources)
    revolutions = ride.revolutions()
    summary = versioned(
        FORMAT_VERSION, input=path.name, kind=recording.kind, **summarise(ride, revolutions, setup)
    )
    summary["geometry"] |= recording.markers
    given = (setup.bike, setup.method, sources.brake, *[setup.paper] * (setup.method.method == "paper"))
    summary["settings"] = {name: value for part in given for name, value in part.model_dump().items()}
    true_nm, summary["reference"] = scored(ride, sources.reference)
    if sources.reference.reference and (summary["reference"] or {}).get("snr_db") is None:
        summary["notes"].append("The reference shares no time with the measured torque, so there is no SNR.")
    with pedal_results(out, [path, *sources.files], summary) as folder:
        write_columns(folder / "torque.csv", _by_time(ride))
        rows = (vars(r) | {"end_s": to_s(r.stamp_ns)} for r in revolutions)
        write_table(
            folder / "revolutions.csv",
            REVOLUTION_COLUMNS,
            ({k: rounded(v) if isinstance(v, float) else v for k, v in row.items()} for row in rows),
        )
        if recording.kind == "video" and isinstance(ride.track, MarkerTrack):
            points = np.hstack([ride.track.pedal, ride.track.frame]).view(np.float64)
            write_columns(
                folder / "markers.csv",
                {"time_s": ride.time_s, **dict(zip(MARKER_COLUMNS, points.T, strict=False))},
            )
        plots = {"along": plot_along(ride, revolutions), "close_up": plot_close_up(ride, true_nm)}
        if summary["curve"]:
            plots["curves"] = plot_curves({"mean": summary["curve"]}, ride.side, ride.curves_nm)
        write_page("ride.html", folder, summary, plots)
    return summary


def scored(ride: Ride, settings: ReferenceSettings) -> tuple[Floats | None, Summary | None]:
    """The reference's torque at the ride's times, and the ride's score beside that of a constant."""
    if settings.reference is None:
        return None, None
    from pedal_ros.reference import Reference, offset_of, snr_db  # slow to import

    reference = Reference(*read_series(settings.reference, ["torque_nm"]).values())
    offset_s = settings.reference_offset_s
    if offset_s is None and (offset_s := offset_of(reference, ride.time_s, ride.torque_nm)) is None:
        return None, None
    true_nm = reference.at(ride.time_s + offset_s)
    constant_nm = np.where(np.isnan(ride.torque_nm), np.nan, ride.brake.at(ride.time_s))
    scores = {
        "snr_db": snr_db(true_nm, ride.torque_nm),
        "constant_torque_snr_db": snr_db(true_nm, constant_nm),
    }
    return true_nm, {name: rounded(value) for name, value in {"offset_s": offset_s, **scores}.items()}


def _given_brake(sources: Sources) -> float | BrakeLog | None:
    path, torque_nm = sources.brake_log.brake_log, sources.brake.brake_torque_nm
    if path is None:
        return torque_nm
    if torque_nm:
        raise InputError(path, "give a brake log or a brake torque, not both")
    log = read_brake_log(path)
    return replace(log, time_s=log.time_s - sources.brake_log.brake_offset_s)


def _by_time(ride: Ride) -> Mapping[str, Floats]:
    return {
        "time_s": ride.time_s,
        "crank_angle_deg": np.where(np.isnan(ride.cadence_rpm), np.nan, np.degrees(ride.angle_rad % TURN)),
        "cadence_rpm": ride.cadence_rpm,
        "torque_nm": ride.torque_nm,
        "sigma_nm": ride.sigma_nm,
    }
