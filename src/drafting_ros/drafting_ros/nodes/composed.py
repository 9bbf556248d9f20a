"""The graph in one process: ``composed [camera|player]``. Frames then pass by reference."""

import sys

from drafting_ros.nodes.detector import DetectorNode
from drafting_ros.nodes.distance import DistanceNode
from drafting_ros.nodes.probability import ProbabilityNode
from drafting_ros.nodes.tracker import TrackerNode
from drafting_ros.nodes.witness import WitnessNode
from sport_core.nodes.camera import CameraNode
from sport_core.nodes.player import PlayerNode
from sport_core.ros.node import run


def main() -> None:
    sources = [kind for kind in (CameraNode, PlayerNode) if kind.NAME in sys.argv[1:2]]
    run(*sources, DetectorNode, TrackerNode, DistanceNode, ProbabilityNode, WitnessNode)
