"""A simulated camp, written as the files of three loggers and then taken through every verb."""

from pathlib import Path

from rowing_ros import results
from rowing_ros.season import load
from rowing_ros.settings import CrewSettings, FingerprintSettings, SpeedSettings
from rowing_ros.simulation import camp, on_another_clock, write_plain
from sport_core.report import write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_table

PARTS = ("camp", "outings", "fingerprint", "speed", "crews")
STROKES = 240


def write_camp(folder: Path, seed: int, strokes: int) -> None:
    """A folder for each race, in which the boat's sensors keep a clock of their own, and lineup.csv."""
    races = camp(seed, strokes)
    for number, (name, race) in enumerate(races.items()):
        boat = on_another_clock(race.recording, -1000.0 - 37.3 * number, 1 + 4e-5 * (number - 2))
        write_plain(folder / name, race.recording, boat)
    seats = [{"outing": name, "seat": n, "rower": rower} for name in races for n, rower in enumerate(name, 1)]
    write_table(folder / "lineup.csv", ["outing", "seat", "rower"], seats)


def run_demo(out: Path) -> Summary:
    earlier = (out / "summary.json").exists() and (out / "camp/lineup.csv").exists()
    with result_folder(out, outdates=lambda _: [out / part for part in PARTS if earlier]) as folder:
        write_camp(folder / "camp", seed=0, strokes=STROKES)
        lineup = folder / "camp/lineup.csv"
        season = load([folder / "camp"], ignored=[lineup])
        analysis = results.analysis(season, folder / "outings")
        prints = results.fingerprints(
            season, lineup, FingerprintSettings(classifier="knn"), folder / "fingerprint"
        )
        speed = results.speeds(season, SpeedSettings(), folder / "speed")
        best = results.lineups(season, lineup, CrewSettings(), folder / "crews")["ranking"][0]
        summary = versioned(
            results.FORMAT_VERSION,
            strokes=analysis["strokes"],
            features=prints["features"][:2],
            accuracy=prints["classifiers"]["knn"]["honest"]["accuracy"][1],
            speed_terms=[term["feature"] for term in speed["honest"]["terms"]],
            best_crew=[best["seat1"], best["seat2"]],
            notes=[],
        )
        write_summary(folder, summary)
        write_report(results.TEMPLATES / "demo.html", folder / "report.html", summary=summary)
    return summary
