"""Gives a tournament the games that a table or a bag holds."""

from pathlib import Path

from sport_core.errors import InputError
from tournament_ros.reading.games import game_rows
from tournament_ros.reading.layouts import TeamSheet
from tournament_ros.tournament import Game, Tournament

MOST_PLAYED = 60_000


def record_played(tournament: Tournament, path: Path) -> list[str]:
    """Returns notes for the user."""
    if path.is_dir():
        return _record_bag(tournament, path)
    fixtures, ignored = [], []
    for row in game_rows(TeamSheet(path), MOST_PLAYED):
        if row.share == 0.5:
            raise InputError(row.place, "cannot have happened: every game here needs a winner")
        if row.share is None:
            fixtures.append(row)
        else:
            tournament.record(
                Game(*((row.first, row.second) if row.share else (row.second, row.first))), row.place
            )
    for row in fixtures:
        try:
            tournament.record(Game(row.first, row.second, upcoming=True), row.place)
        except InputError:
            ignored.append(row.place)
    return [
        f"{place}: ignored, as it has no result and cannot come next ({len(ignored)} such rows)."
        for place in ignored[:1]
    ]


def _record_bag(tournament: Tournament, path: Path) -> list[str]:
    """What the node refused is passed over here too, so that both give the same odds."""
    from sport_core.bags import Bag
    from tournament_ros.messages import RESULTS

    bag = Bag(path)
    topics = bag.topics_of(RESULTS.type_name)
    if len(topics) != 1:
        raise InputError(path, f"needs one topic of {RESULTS.type_name}, and has {len(topics)}")
    notes = []
    for number, record in enumerate(bag.records(topics), 1):
        game = RESULTS.decode(record.data)
        try:
            tournament.record(game, f"{path}: message {number}")
        except InputError as error:
            notes.append(f"{error}; it was passed over.")
    return notes
