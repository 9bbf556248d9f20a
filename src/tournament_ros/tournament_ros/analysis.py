"""From a tournament to its result folder."""

from collections.abc import Sequence
from pathlib import Path

from sport_core.results import Summary, result_folder, write_summary
from tournament_ros.played import record_played
from tournament_ros.settings import SamplingSettings
from tournament_ros.summary import summarised, write_tables
from tournament_ros.tournament import Tournament


def solve(
    tournament: Tournament,
    sampling: SamplingSettings,
    played: Path | None = None,
    out: Path | None = None,
    inputs: Sequence[Path] = (),
) -> Summary:
    notes = record_played(tournament, played) if played else []
    summary = summarised(tournament, tournament.odds(sampling), sampling, notes)
    if out:
        with result_folder(out, inputs) as folder:
            write_odds(folder, summary)
    return summary


def write_odds(folder: Path, summary: Summary) -> None:
    from tournament_ros.report import write_odds_report

    write_summary(folder, summary)
    write_tables(folder, summary)
    write_odds_report(folder, summary)
