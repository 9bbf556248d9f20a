"""The ride that every speed figure is measured on."""

from drafting_ros.simulation.film import Film, cached
from drafting_ros.simulation.scenario import Actor, Scenario


def full_hd_ride() -> Film:
    """30 s of 1080p at 10 Mbit/s, with three riders in view throughout."""
    actors = [
        Actor(path=[(0, 11, 0.3), (4, 8, 0.1)]),
        Actor(path=[(0, 13, -1.4), (30, 11.5, -1.2)]),
        Actor(path=[(0, 21, 2.4), (30, 5.5, 1.7)]),
    ]
    return cached(Scenario(seed=1080, width_px=1920, height_px=1080, duration_s=30, actors=actors))
