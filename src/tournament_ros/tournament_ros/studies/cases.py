"""The paper's three ways of putting ranked teams into pools, for any format."""

from itertools import zip_longest

import numpy as np

from tournament_ros.engine.arrays import Floats, Indices
from tournament_ros.schedule import Format

CASES = {"S": "as the format seeds them", "F": "dealt out in turn", "U": "the best together"}


def seeding_of(format_: Format, case: str) -> Indices:
    """The team, by rank from 0, that takes each seed. Seeds that skip the first stage keep their teams."""
    groups = list(format_.opening_groups.values())
    in_turn = [seed for turn in zip_longest(*groups) for seed in turn if seed is not None]
    seeds = {"S": sorted(in_turn), "F": in_turn, "U": [seed for group in groups for seed in group]}[case]
    seeding = np.arange(format_.teams)
    seeding[seeds] = sorted(seeds)
    return seeding


def by_seed(tables: Floats, seedings: Indices) -> Floats:
    """Tables of odds by team become tables by seed: many under one seeding, or one under many."""
    return tables[..., seedings[..., :, None], seedings[..., None, :]]
