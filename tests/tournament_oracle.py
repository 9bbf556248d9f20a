"""Plays a format file game by game, sharing no code with the engine; and invents formats to play.

Every chance event goes through `choose(weights)`, so that a tournament can be sampled or enumerated.
"""

from collections import Counter
from itertools import combinations, groupby

ELIMINATIONS = ["double-elimination", "modified-double-elimination", "double-elimination-without-final"]


class Played:
    def __init__(self, spec, odds, choose):
        self.odds, self.choose = odds, choose
        self.games, self.needs, self.reached, self.three_way = [], [], {}, {}
        self.after = {team: set() for team in range(len(odds))}
        self.places = {}
        for stage in spec["stages"]:
            self.stage = stage
            groups = self.line_up()
            self.reached[stage["name"]] = {t for teams in groups.values() for t in teams if t is not None}
            for name, teams in groups.items():
                play = {"round-robin": self.pool, "knockout": self.knockout}.get(stage["play"], self.double)
                self.places[name] = [team for team in play(name, teams) if team is not None]
        self.champion = self.places[name][0]

    def shuffled(self, items):
        items = list(items)
        return [items.pop(self.choose([1 / left] * left)) for left in range(len(items), 0, -1)]

    def line_up(self):
        stage = self.stage
        groups = stage.get("groups") or {stage["name"]: stage["teams"]}
        groups = {name: list(range(1, 17)) if words == "1-16" else words for name, words in groups.items()}
        words = [word for listed in groups.values() for word in listed if word != "bye"]
        pots = {"open": [words], "within-groups": [[w for w in g if w != "bye"] for g in groups.values()]}
        instead = {}
        for pot in pots.get(stage.get("draw"), stage.get("pots", [])):
            balls = [sorted(w for w in words if str(w).startswith(f"{each}.")) or [each] for each in pot]
            for ball, other in zip(balls, self.shuffled(balls), strict=True):
                instead.update(zip(ball, other, strict=True))
        lines = {name: [self.team(instead.get(w, w)) for w in listed] for name, listed in groups.items()}
        if stage.get("order") == "seeded" or stage.get("teams") == "1-16":
            lines = {name: self.seeded(teams) for name, teams in lines.items()}
        return lines

    def team(self, word):
        if isinstance(word, int):
            return word - 1
        return None if word == "bye" else self.places[word.split(".")[0]][int(word.split(".")[1]) - 1]

    @staticmethod
    def seeded(teams):
        blocks = [[team] for team in teams] + [[None]] * (2 ** (len(teams) - 1).bit_length() - len(teams))
        while len(blocks) > 1:
            blocks = [blocks[i] + blocks[-1 - i] for i in range(len(blocks) // 2)]
        return blocks[0]

    def game(self, a, b, in_pool=False):
        winner, loser = (a, b) if self.choose([self.odds[a][b], self.odds[b][a]]) == 0 else (b, a)
        self.needs.append(self.after[a] | self.after[b])
        self.games.append((winner, loser))
        if not in_pool:
            self.after[a] = self.after[b] = {len(self.games) - 1}
        return winner, loser

    def series(self, a, b, final=False):
        if a is None or b is None:
            return (b if a is None else a), None
        length, wins = (
            (final and self.stage.get("final_best_of")) or self.stage.get("best_of", 1),
            {a: 0, b: 0},
        )
        while max(wins.values()) <= length // 2:
            winner, loser = self.game(a, b)
            wins[winner] += 1
        return winner, loser

    def pool(self, name, teams):
        start = len(self.games)
        games = [
            self.game(a, b, True) for a, b in combinations(teams, 2) for _ in range(self.stage.get("legs", 1))
        ]
        self.after.update(dict.fromkeys(teams, frozenset(range(start, len(self.games)))))

        def blocks(among):
            wins = Counter(winner for winner, loser in games if winner in among and loser in among)
            return [
                list(block)
                for _, block in groupby(sorted(among, key=wins.__getitem__)[::-1], wins.__getitem__)
            ]

        def ordered(level):
            if len(level) == 1:
                return level
            if self.stage.get("tiebreak") == "lot" or len(split := blocks(level)) == 1:
                return self.shuffled(level)
            return [team for block in split for team in ordered(block)]

        table = blocks(teams)
        self.three_way[name] = max(map(len, table)) > 2
        return [team for block in table for team in ordered(block)]

    def round(self, teams, final=False):
        return zip(
            *(self.series(teams[i], teams[i + 1], final) for i in range(0, len(teams), 2)), strict=True
        )

    def knockout(self, _, teams):
        if len(teams) == 1:
            return list(teams)
        winners, losers = self.round(teams, len(teams) == 2)
        if len(teams) == 4:
            self.reached.setdefault(f"{self.stage['name']}: final", set()).update(set(winners) - {None})
            losers = self.series(*losers) if self.stage.get("third_place") else losers
        return [*self.knockout(_, winners), *losers]

    def double(self, _, teams):
        (unbeaten, once_beaten), out, drops = self.round(teams), (), 0
        while len(unbeaten) > 1:
            unbeaten, dropped = self.round(unbeaten)
            once_beaten, gone = self.round(once_beaten)
            drops += 1
            rivals = dropped[::-1] if drops % 2 else dropped
            once_beaten, gone_next = zip(*map(self.series, rivals, once_beaten), strict=True)
            out = gone_next + gone + out
        top = unbeaten[0], once_beaten[0]
        if self.stage["play"] != "double-elimination-without-final":
            top = self.series(*top, final=True)
            if self.stage["play"] == "double-elimination" and top[0] != unbeaten[0]:
                top = self.series(*top, final=True)
        return [*top, *out]

    def can_begin_with(self, results):
        done = set()
        for result in results:
            same_pair = (i for i, game in enumerate(self.games) if set(game) == set(result) and i not in done)
            index = next(same_pair, None)
            if index is None or self.games[index] != result or not self.needs[index] <= done:
                return False
            done.add(index)
        return True


def sampled(spec, odds, runs, random):
    def choose(weights):
        return (
            int(random.random() >= weights[0]) if len(weights) == 2 else int(random.random() * len(weights))
        )

    return [(1 / runs, Played(spec, odds, choose)) for _ in range(runs)]


def enumerated(spec, odds):
    """Every way in which it can go, with its chance."""
    found, open_paths = [], [[]]
    while open_paths:
        path, chances = open_paths.pop(), []

        def choose(weights, path=path, chances=chances):
            if len(chances) == len(path):
                open_paths.extend([*path, other] for other in range(1, len(weights)))
                path.append(0)
            chances.append(weights[path[len(chances)]])
            return path[len(chances) - 1]

        played, chance = Played(spec, odds, choose), 1.0
        for each in chances:
            chance *= each
        found.append((chance, played))
    return found


def figures(cases):
    """The chance of everything that the engine reports."""
    total, found = sum(chance for chance, _ in cases), Counter()
    for chance, played in cases:
        meetings = Counter((a, b) if a < b else (b, a) for a, b in played.games)
        facts = [("win", played.champion), ("games", len(played.games))]
        facts += [("meet", *pair, games) for pair, games in meetings.items()]
        facts += [("reach", stage, team) for stage, teams in played.reached.items() for team in teams]
        facts += [("tie", pool) for pool, tied in played.three_way.items() if tied]
        for fact in facts:
            found[fact] += chance / total
    return found


def invented(random, teams):
    """A format of random stages, which later seeds may join."""
    waiting = random.sample(range(1, teams + 1), teams)
    entrants, stages = [waiting.pop() for _ in range(max(teams - random.choice([0, 0, 2]), 3))], []
    while True:
        play = random.choice(["round-robin", "round-robin", "knockout", "knockout", *ELIMINATIONS])
        number = 1 if len(entrants) < 4 or len(stages) == 2 else random.randint(1, min(len(entrants) // 2, 4))
        groups = {f"G{len(stages)}x{i}": entrants[i::number] for i in range(number)}
        stage = {"name": f"S{len(stages)}", "play": play, "groups": groups}
        sizes = {name: len(words) for name, words in groups.items()}
        if play == "round-robin":
            stage |= {"legs": random.choice([1, 1, 2]), "tiebreak": random.choice(["lot", "head-to-head"])}
        else:
            stage |= {"best_of": random.choice([1, 1, 3]), "final_best_of": random.choice([1, 3])}
            stage |= {"third_place": random.random() < 0.3} if play == "knockout" else {}
            stage["order"] = random.choice(["seeded", "listed"])
            for words in groups.values() if stage["order"] == "listed" else ():
                while len(words).bit_count() > 1:
                    words.insert(random.randrange(len(words)), "bye")
        pot = random.sample(entrants, min(len(entrants), 3))
        stage |= random.choice([{}, {}, {"draw": "within-groups"}, {"draw": "open"}, {"pots": [pot]}])
        stages.append(stage)
        if number == 1 and not waiting:
            return {"stages": stages}
        entrants = [
            f"{name}.{p + 1}" for name, size in sizes.items() for p in range(random.randint(1, min(size, 3)))
        ]
        entrants, waiting = random.sample(entrants + waiting, len(entrants + waiting)), []
