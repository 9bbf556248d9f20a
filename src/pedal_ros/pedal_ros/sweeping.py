"""The paper's sweep of one ride, as a folder of results."""

from pathlib import Path

from pedal_ros.analysis import Sources, measure_file, naming, scored
from pedal_ros.pipeline import Setup
from pedal_ros.plots import plot_sweep
from pedal_ros.reference import CORRECTIONS, DEGREES, WINDOWS, sweep
from pedal_ros.results import pedal_results, write_page
from pedal_ros.summary import FORMAT_VERSION, rounded
from sport_core.errors import InputError
from sport_core.results import Summary, progress, versioned
from sport_core.tables import write_table


def sweep_file(path: Path, out: Path, setup: Setup, sources: Sources) -> Summary:
    if sources.reference.reference is None:
        raise InputError("--reference", "is required")
    _, ride = measure_file(path, setup, sources)
    true_nm, score = scored(ride, sources.reference)
    if true_nm is None or not score or score["snr_db"] is None:
        raise InputError(sources.reference.reference, f"shares no time with torque measured in {path.name}")
    count, rows = len(CORRECTIONS) * len(DEGREES) * len(WINDOWS), []
    with naming(path):
        for settings, snr_db in progress(sweep(ride, setup.bike, true_nm), count, "sweeping", "trials"):
            unused = {} if settings.correction == "eccentricity" else {"eccentricity": None}
            rows.append(settings.model_dump() | unused | {"snr_db": rounded(snr_db)})
    best = max(rows, key=lambda row: row["snr_db"] or -1e9)
    summary = versioned(
        FORMAT_VERSION, input=path.name, method=setup.method.method, reference=score, best=best
    )
    with pedal_results(out, [path, *sources.files], summary) as folder:
        write_table(folder / "sweep.csv", list(best), rows)
        write_page("sweep.html", folder, summary, {"sweep": plot_sweep(rows, summary)})
    return summary
