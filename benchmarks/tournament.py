"""The engine against a plain enumeration of the paper's formats, in CPU time; and larger formats."""

import statistics
import tempfile
import time
from collections import defaultdict
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np

from tournament_ros.engine.plan import plan
from tournament_ros.engine.solver import Solver
from tournament_ros.studies.cases import CASES, seeding_of
from tournament_ros.studies.sweep import sweep
from tournament_ros.tournament import Tournament
from tournament_ros.wiring import load_format

POOLS = [(0, 7, 8, 15), (1, 6, 9, 14), (2, 5, 10, 13), (3, 4, 11, 12)]
POOLS_OF_FOUR = ", ".join(f"{name}: [{4 * n + 1}-{4 * n + 4}]" for n, name in enumerate("ABCDEFGH"))
LARGER = {
    "eight pools of four, then a knockout of 16": f"""
        - {{play: round-robin, groups: {{{POOLS_OF_FOUR}}}}}
        - play: knockout
          teams: [A.1, B.2, C.1, D.2, E.1, F.2, G.1, H.2, B.1, A.2, D.1, C.2, F.1, E.2, H.1, G.2]""",
    "a knockout of 128, best of five": "\n  - {play: knockout, teams: 1-128, best_of: 5}",
    "a double elimination of 12": "\n  - {play: double-elimination, teams: 1-12}",
    "a double elimination of 64": "\n  - {play: double-elimination, teams: 1-64}",
    "a league of 20, home and away": "\n  - {play: round-robin, teams: 1-20, legs: 2}",
}


def round_robin(teams, odds):
    top, pairs = defaultdict(float), list(combinations(teams, 2))
    for games in product(*(((a, b), (b, a)) for a, b in pairs)):
        chance, wins = 1.0, dict.fromkeys(teams, 0)
        for winner, loser in games:
            chance *= odds[winner][loser]
            wins[winner] += 1
        a, b, c, d = sorted(teams, key=wins.get, reverse=True)
        if wins[a] == wins[c]:
            orders = list(permutations((a, b, c), 2))
        elif wins[b] == wins[d]:
            orders = [(a, b), (a, c), (a, d)]
        else:
            orders = [(b, a) if wins[a] == wins[b] and (b, a) in games else (a, b)]
        for order in orders:
            top[order] += chance / len(orders)
    return top


def game(a, b, odds):
    return (a, b, odds[a][b]), (b, a, odds[b][a])


def without_final(teams, odds):
    top = defaultdict(float)
    for (w1, l1, p1), (w2, l2, p2) in product(game(*teams[:2], odds), game(*teams[2:], odds)):
        for (w3, _, p3), (w4, l4, p4) in product(game(l1, l2, odds), game(w1, w2, odds)):
            for w5, _, p5 in game(w3, l4, odds):
                top[w4, w5] += p1 * p2 * p3 * p4 * p5
    return top


def with_final(teams, odds):
    top = defaultdict(float)
    for pair, chance in without_final(teams, odds).items():
        for winner, loser, p6 in game(*pair, odds):
            top[winner, loser] += chance * p6
    return top


def enumerated(first_round, second_round, odds):
    """The paper's own calculation: 3 draws a pool, 144 line-ups in round 2, and 3,136 in the finals."""
    pools, win = [], [0.0] * 16
    for a, b, c, d in POOLS:
        pools.append(defaultdict(float))
        draws = [(a, b, c, d), (a, c, b, d), (a, d, b, c)][: 1 if first_round is round_robin else 3]
        for draw in draws:
            for pair, chance in first_round(draw, odds).items():
                pools[-1][pair] += chance / len(draws)
    for pairing in (((0, 1), (2, 3)), ((0, 2), (1, 3)), ((0, 3), (1, 2))):
        halves = []
        for one, other in pairing:
            halves.append(defaultdict(float))
            for ((a1, a2), p), ((b1, b2), q) in product(pools[one].items(), pools[other].items()):
                for pair, chance in second_round((a1, b2, b1, a2), odds).items():
                    halves[-1][pair] += p * q * chance
        for ((e1, e2), p), ((f1, f2), q) in product(halves[0].items(), halves[1].items()):
            for (x, _, px), (y, _, py) in product(game(e1, f2, odds), game(f1, e2, odds)):
                chance = p * q * px * py / 3
                win[x] += chance * odds[x][y]
                win[y] += chance * odds[y][x]
    return win


def played_out(odds, runs):
    """The winners of a seeded knockout, best of three, sampled with NumPy as a user would."""
    random, order = np.random.default_rng(0), [0]
    while len(order) < len(odds):
        order = [seed for top in order for seed in (top, 2 * len(order) - 1 - top)]
    series = np.pad(odds**2 * (3 - 2 * odds), (0, len(order) - len(odds)))
    series[:, len(odds) :] = 1  # a bye
    alive = np.tile(np.array(order, np.int16), (runs, 1))
    while alive.shape[1] > 1:
        one, other = alive[:, ::2], alive[:, 1::2]
        alive = np.where(random.random(one.shape) < series[one, other], one, other)
    return np.bincount(alive[:, 0]) / runs


PLAIN = {
    "rr2": (round_robin, round_robin),
    "rr-mde": (round_robin, with_final),
    "mde2": (with_final, with_final),
    "mmde2": (without_final, without_final),
}


def seconds(job, *arguments, times=1):
    """The median CPU time, and the last result."""
    spent = []
    for _ in range(times):
        begun = time.process_time()
        result = job(*arguments)
        spent.append(time.process_time() - begun)
    return statistics.median(spent), result


def unplanned(job):
    plan.cache_clear()
    return job()


def whole_sweep():
    for name in (*PLAIN, "ko"):
        solver = Solver(load_format(name))
        for case in CASES:
            sweep(solver, case, np.linspace(0, 1.5, 16))


def main():
    print("| format | winning chances (ms) | plain Python (ms) | ratio | largest difference ", end="")
    print("| first call, with its plan (ms) | with meetings (ms) |\n|---|---|---|---|---|---|---|")
    for name, rounds in PLAIN.items():
        tournament = Tournament.load(name)
        tournament = tournament.reseeded(seeding_of(tournament.format, "F").tolist())
        first_s, _ = seconds(unplanned, tournament.win, times=5)
        ours_s, ours = seconds(tournament.win, times=50)
        plain_s, plain = seconds(enumerated, *rounds, tournament.teams.odds.tolist(), times=7)
        difference = np.abs(np.subtract(list(ours.values()), plain)).max()
        all_s, _ = seconds(tournament.odds, times=5)
        print(
            f"| {tournament.format.name} | {1e3 * ours_s:.1f} | {1e3 * plain_s:.0f} | {plain_s / ours_s:.0f} "
            f"| {difference:.0e} | {1e3 * first_s:.0f} | {1e3 * all_s:.0f} |"
        )
    print(f"\nThe whole sweep, with meeting counts: {seconds(unplanned, whole_sweep)[0]:.1f} s\n")
    print("| format | method | all odds (s) |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, stages in LARGER.items():
            (path := Path(folder, "format.yaml")).write_text(f"stages:{stages}")
            spent_s, odds = seconds(Tournament.load(path).odds)
            print(f"| {name} | {odds.method} | {spent_s:.2f} |")
