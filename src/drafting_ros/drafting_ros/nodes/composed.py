"""The graph in one process: ``composed [camera|player] [encoder]``. Frames then pass by reference."""

import sys

from drafting_ros.nodes.detector import DetectorNode
from drafting_ros.nodes.distance import DistanceNode
from drafting_ros.nodes.probability import ProbabilityNode
from drafting_ros.nodes.tracker import TrackerNode
from drafting_ros.nodes.viewer import ViewerNode
from drafting_ros.nodes.witness import WitnessNode
from sport_core.nodes.camera import CameraNode
from sport_core.nodes.encoder import EncoderNode
from sport_core.nodes.player import PlayerNode
from sport_core.ros.node import run


def main() -> None:
    named = [kind for kind in (CameraNode, PlayerNode, EncoderNode) if kind.NAME in sys.argv[1:3]]
    run(*named, DetectorNode, TrackerNode, DistanceNode, ProbabilityNode, WitnessNode, ViewerNode)
