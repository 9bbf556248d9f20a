"""Formats side by side: the paper's study, and the fairest seeding."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sport_core.errors import InputError
from sport_core.results import Summary, progress, result_folder, versioned, write_summary
from sport_core.tables import write_table
from tournament_ros.analysis import write_odds
from tournament_ros.engine.solver import Solver
from tournament_ros.schedule import Format
from tournament_ros.settings import SamplingSettings, SeedingSettings, StudySettings
from tournament_ros.studies.cases import CASES
from tournament_ros.studies.seeding import Fairness, Search, fairest_seeding
from tournament_ros.studies.sweep import Row, ranked_odds, sweep, sweep_random_draws
from tournament_ros.summary import FORMAT_VERSION, sampling_note, summarised
from tournament_ros.tournament import Tournament

MOST_FORMATS = 10
TABLES = ("sweep", "random_draws", "ties", "noise", "t_tests")


def compare(
    formats: Sequence[Format],
    study: StudySettings,
    sampling: SamplingSettings,
    seeding: SeedingSettings,
    out: Path | None = None,
    inputs: Sequence[Path] = (),
) -> Summary:
    from tournament_ros.studies.noise import noisy_wins, t_tests

    if len(formats) > MOST_FORMATS:
        raise InputError("compare", f"takes at most {MOST_FORMATS} formats")
    alphas = np.linspace(0, study.most_alpha, study.steps).round(9)
    upper_alphas = sorted({float(alphas[round(2 / 3 * (len(alphas) - 1))]), study.most_alpha})
    tables: dict[str, list[Row]] = {name: [] for name in TABLES}
    methods, seedings, notes = {}, {}, []
    for format_ in progress(_named_apart(formats), len(formats), "comparing", "formats"):
        solver = Solver(format_, sampling)
        for case in CASES:
            rows, ties = sweep(solver, case, alphas)
            tables["sweep"] += rows
            tables["ties"] += ties
            tables["noise"] += [noisy_wins(solver, case, alpha, study) for alpha in upper_alphas]
        tables["random_draws"] += sweep_random_draws(solver, alphas, study.draws)
        methods[format_.name] = "exact" if solver.exact else "monte-carlo"
        if solver.exact:
            search = fairest_seeding(solver, ranked_odds(format_.teams, upper_alphas[0]), seeding)
            ranks = [str(rank) for rank in range(1, format_.teams + 1)]
            seedings[format_.name] = {"alpha": upper_alphas[0], **_described(search, format_, ranks, seeding)}
        else:
            notes.append(f"{sampling_note(format_.name, sampling)} No seeding was searched for.")
    tables["t_tests"] += t_tests(tables["noise"], study.editions)
    settings = study.model_dump() | sampling.model_dump() | seeding.model_dump()
    summary = versioned(
        FORMAT_VERSION, methods=methods, settings=settings, **tables, seedings=seedings, notes=notes
    )
    if out:
        with result_folder(out, inputs, lambda old: [old / f"{name}.csv" for name in TABLES]) as folder:
            _write_comparison(folder, summary)
    return summary


def _named_apart(formats: Sequence[Format]) -> list[Format]:
    names = [format_.name for format_ in formats]
    return [
        replace(format_, name=f"{format_.name} ({number})") if names.count(format_.name) > 1 else format_
        for number, format_ in enumerate(formats, 1)
    ]


def _write_comparison(folder: Path, summary: Summary) -> None:
    from tournament_ros.report import write_comparison_report

    write_summary(folder, summary)
    for name in TABLES:
        if rows := summary[name]:
            write_table(folder / f"{name}.csv", list(rows[0]), rows)
    write_comparison_report(folder, summary)


def seed(
    tournament: Tournament,
    settings: SeedingSettings,
    out: Path | None = None,
    inputs: Sequence[Path] = (),
) -> Summary:
    """The odds under the fairest seeding, which is described under ``seeding``."""
    solver, teams = Solver(tournament.format), tournament.teams
    if not solver.exact:
        raise InputError(tournament.format.name, "the search needs exact odds, and this format is simulated")
    search = fairest_seeding(solver, teams.odds, settings)
    fairest = tournament.reseeded(search.best.seeding.tolist())
    summary = summarised(fairest, fairest.odds(), solver.sampling)
    summary["seeding"] = _described(search, tournament.format, teams.names, settings)
    if out:
        with result_folder(out, inputs) as folder:
            write_odds(folder, summary)
    return summary


def _described(search: Search, format_: Format, names: Sequence[str], settings: SeedingSettings) -> Row:
    def described(fairness: Fairness) -> dict[str, Any]:
        seeds = [names[team] for team in fairness.seeding]
        return {
            "seeds": seeds,
            "groups": {
                group: [seeds[s] for s in members] for group, members in format_.opening_groups.items()
            },
            "win": dict(zip(names, fairness.win.tolist(), strict=True)),
            "luck": fairness.luck,
            "champion_rank": fairness.champion_rank,
            "inversions": fairness.inversions,
        }

    return {
        "goal": settings.goal,
        "tried": search.tried,
        "exhaustive": search.exhaustive,
        "random_draw": dict(zip(names, search.neutral.tolist(), strict=True)),
        "luck_error": search.neutral_error,
        "given": described(search.given),
        "fairest": described(search.best),
    }
