from pathlib import Path

import pytest

from sport_core.bags import Bag
from sport_core.ros.launching import launched
from tournament_ros.messages import ODDS, RESULTS
from tournament_ros.tournament import Tournament

BAG = Path(__file__).parents[2] / "bags/tournament"


def test_a_replay_answers_every_result_as_python_does_and_as_was_recorded(watch, tmp_path):
    from sport_core.ros.topics import subscribe

    heard, bag = [], Bag(BAG)
    subscribe(watch, ODDS, heard.append)
    games = [RESULTS.decode(record.data) for record in bag.records(["/results"])]
    with launched(
        "tournament_replay.launch.xml",
        {"bag": BAG, "format": "mde2", "exit_at_end": False},
        tmp_path / "logs",
    ):
        watch.until(lambda: len(heard) > len(games))

    tournament = Tournament.load("mde2")
    recorded = [ODDS.decode(record.data) for record in bag.records(["/odds"])]
    for game, answer, then in zip(games, heard[1:], recorded[1:], strict=True):
        tournament.record(game)
        assert (answer.stamp_ns, answer.games_played) == (game.stamp_ns, tournament.games_played)
        for bulletin in (answer, then):
            assert {each.team: each.probability for each in bulletin.win} == pytest.approx(tournament.win())


def test_the_node_starts_from_a_file_and_outlives_an_impossible_result(watch, tmp_path):
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from sport_msgs.msg import GameResult, TournamentOdds

    files = {
        "format": "stages:\n  - {name: Cup, play: knockout, teams: 1-4}",
        "teams": "team,strength\nA,4\nB,3\nC,2\nD,1",
        "played": "winner,loser\nD,A",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    heard, latched = [], QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    watch.create_subscription(TournamentOdds, "/cup/odds", heard.append, latched)
    results = watch.create_publisher(GameResult, "/cup/results", latched)
    results.publish(GameResult(winner="A", loser="B"))
    results.publish(GameResult(winner="b", loser="c"))
    arguments = {name: tmp_path / name for name in files} | {"namespace": "/cup"}
    with launched("tournament.launch.xml", arguments, tmp_path / "logs"):
        watch.until(lambda: len(heard) == 3)
    refusal = "A against B: cannot have happened: A is out"
    assert [(odds.games_played, odds.refusal) for odds in heard] == [(1, ""), (1, refusal), (2, "")]
    assert (heard[2].win[0].team, heard[2].win[0].probability) == ("B", pytest.approx(0.75))
