"""results in; odds out, once at the start and then in answer to each result."""

import time
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from sport_core.errors import InputError
from sport_core.ros.node import SportNode, run
from sport_core.ros.topics import Inlet
from tournament_ros.messages import ODDS, RESULTS, Bulletin
from tournament_ros.played import record_played
from tournament_ros.settings import EventSettings, SamplingSettings, StrengthSettings, TiebreakSettings
from tournament_ros.tournament import Tournament

DEPTH = 5000  # a whole tournament may arrive at once, and no result may be lost


class OddsNode(SportNode):
    NAME = "odds"

    def configure(self) -> None:
        event, self._sampling = self.settings(EventSettings), self.settings(SamplingSettings)
        strengths, by_lot = self.settings(StrengthSettings), self.settings(TiebreakSettings).by_lot
        try:
            self._tournament = Tournament.load(event.format, event.teams, strengths, by_lot)
            notes = record_played(self._tournament, event.played) if event.played else []
        except OSError as error:
            raise InputError(error.filename, error) from None
        for note in (*self._tournament.teams.notes, *notes):
            self.get_logger().warning(note)
        self._publish = self.outlet(ODDS)
        self._results: SimpleQueue[bytes] = SimpleQueue()
        Inlet(self, [RESULTS.topic], lambda data, _: self._results.put(data), [RESULTS.type_name], DEPTH)
        self.health.waiting_for = self.resolve_topic_name(RESULTS.topic)
        self.work(self._serve)

    def _serve(self) -> None:
        self._announce(0)
        while not self.life.stopping.is_set():
            with suppress(Empty):
                self._answer(self._results.get(timeout=0.1))

    def _answer(self, data: bytes) -> None:
        begun, game = time.monotonic(), RESULTS.decode(data)
        try:
            self._tournament.record(game, f"{game.winner[:100]} against {game.loser[:100]}")
        except InputError as error:
            self.health.drop(error)
            self.get_logger().error(str(error))
            self._publish(replace(self._latest, stamp_ns=game.stamp_ns, refusal=str(error)))
        else:
            self._announce(game.stamp_ns)
            self.health.done(begun)

    def _announce(self, stamp_ns: int) -> None:
        self._latest = Bulletin.of(self._tournament, self._tournament.odds(self._sampling), stamp_ns)
        self._publish(self._latest)


def main() -> None:
    run(OddsNode)
