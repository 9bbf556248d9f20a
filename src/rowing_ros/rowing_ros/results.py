"""What each verb writes: its summary, its tables and its report."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rowing_ros.features.crew import crew_segments
from rowing_ros.outing import Outing
from rowing_ros.reports import outing as plots
from rowing_ros.season import Season
from rowing_ros.settings import (
    CrewSettings,
    FingerprintSettings,
    SpeedSettings,
)
from rowing_ros.squad import read_lineup, rower_segments
from sport_core.report import write_report
from sport_core.results import Summary, result_folder, versioned, write_summary
from sport_core.tables import write_rows

FORMAT_VERSION = 1
TEMPLATES = Path(__file__).with_name("templates")
MOST_PLOTTED = 12


def analysis(season: Season, out: Path) -> Summary:
    outings = season.outings
    each = pd.DataFrame(described := [_described(outing) for outing in outings])
    totals = {name: each[name].sum(min_count=1) for name in ("strokes", "distance_m", "duration_s", "rows")}
    tables = {
        "strokes": _stacked({outing.name: outing.strokes for outing in outings}),
        "oar_strokes": _stacked({outing.name: outing.by_oar for outing in outings}),
        "segments": _stacked({outing.name: crew_segments(outing.segments) for outing in outings}),
    }
    drawn = [plots.figures(outing) for outing in outings[:MOST_PLOTTED]]
    values = (described[0] if len(outings) == 1 else totals) | {"outings": described}
    return _write(out, season.inputs, "analysis", values | {"notes": season.notes}, tables, plots=drawn)


def _described(outing: Outing) -> dict[str, Any]:
    strokes, recording = outing.strokes, outing.recording
    crew = strokes.drop_duplicates("stroke")
    return {
        "name": outing.name,
        "file": recording.path.name,
        "device": recording.device,
        "rows": recording.rows,
        "pieces": crew["piece"].nunique(),
        "rate_spm": crew["rate_spm"].mean(),
        "speed_m_s": crew["speed_m_s"].mean(),
        "power_w": strokes["power_w"].mean(),
        **outing.totals,
        "strokes": round(outing.totals["strokes"]),
        "speed_source": next(iter(crew["speed_source"].mode()), "") or None,
        "slip_rule": max(strokes["slip_rule"].unique(), default="") or None,
        "clock": recording.clock,
        "seats": plots.seat_means(outing),
    }


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Several outings get a last column that names each."""
    if len(tables) == 1:
        return next(iter(tables.values()))
    stacked = pd.concat(tables.values(), ignore_index=True).copy()
    return stacked.assign(outing=np.repeat(list(tables), [len(table) for table in tables.values()]))


def _rowers(season: Season, lineup: Path | None, notes: list[str]) -> pd.DataFrame:
    if lineup is None and len(season.outings) > 1:
        notes.append("without --lineup, a seat is taken to hold the same rower in every outing")
    return rower_segments(
        season.outings, read_lineup(lineup, season.outings, notes) if lineup else None, notes
    )


def fingerprints(season: Season, lineup: Path | None, settings: FingerprintSettings, out: Path) -> Summary:
    from rowing_ros.fingerprint import fingerprint
    from rowing_ros.learning.selection import CLASSIFIERS
    from rowing_ros.reports.studies import plot_accuracy, plot_clusters

    notes = list(season.notes)
    found = fingerprint(_rowers(season, lineup, notes), settings, notes)
    values = found.summary | {"settings": settings.model_dump(), "notes": notes}
    pictures = {"accuracy": plot_accuracy(found), "clusters": plot_clusters(found)}
    return _write(
        out, season.inputs, "fingerprint", values, {"points": found.points}, titles=CLASSIFIERS, **pictures
    )


def speeds(season: Season, settings: SpeedSettings, out: Path) -> Summary:
    from rowing_ros.reports.studies import plot_speed
    from rowing_ros.speed import speed_model

    notes = list(season.notes)
    model = speed_model(season.outings, settings, notes)
    values = model.summary | {"settings": settings.model_dump(), "notes": notes}
    return _write(
        out, season.inputs, "speed", values, {"predictions": model.segments}, plot=plot_speed(model)
    )


def lineups(season: Season, lineup: Path | None, settings: CrewSettings, out: Path) -> Summary:
    from rowing_ros.crews import rank_crews
    from rowing_ros.reports.studies import pair_matrix

    notes = list(season.notes)
    ranking = rank_crews(_rowers(season, lineup, notes), settings, notes)
    values = ranking.summary | {"settings": settings.model_dump(), "notes": notes}
    return _write(
        out, season.inputs, "crews", values, {"lineups": ranking.lineups}, pairs=pair_matrix(ranking)
    )


def _write(
    out: Path,
    inputs: Sequence[Path],
    page: str,
    values: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    **shown: object,
) -> Summary:
    summary = versioned(FORMAT_VERSION, **_plain(values))
    with result_folder(out, inputs) as folder:
        write_summary(folder, summary)
        for name, table in tables.items():
            _write_table(folder / f"{name}.csv", table)
        write_report(TEMPLATES / f"{page}.html", folder / "report.html", summary=summary, **shown)
    return summary


def _write_table(path: Path, table: pd.DataFrame) -> None:
    write_rows(path, list(table), table.round(4).to_numpy(object, na_value=None).tolist())


def _plain(value: Any) -> Any:
    """As JSON has it: NaN is null."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return (round(value, 10) if math.isfinite(value) else None) if isinstance(value, float) else value
