"""What `doors` times. Each feature is a function from "large?" to a `Workload`; its inputs are simulated."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av

from sport_core.messages import Codec
from sport_core.models.store import cache_folder
from sport_core.results import result_folder

UNPACED = {"lockstep": True, "rate": 0, "exit_at_end": True}


@dataclass(frozen=True)
class Graph:
    file: str
    arguments: dict[str, object]
    answer: Codec
    answers: int
    """How many the whole input brings."""


@dataclass(frozen=True)
class Yardstick:
    name: str
    job: Callable[[], object]


@dataclass(frozen=True)
class Workload:
    """Its functions are lambdas, which travel to a fresh process with only the imports that they use."""

    input: str
    command: list[object]
    python: Callable[[Path], object]
    yardstick: Yardstick
    graph: Graph | None = None


def made(name: str, write: Callable[[Path], object]) -> Path:
    """A folder in the cache, which `write` fills the first time."""
    folder = cache_folder() / "workloads" / name
    if not folder.exists():
        with result_folder(folder) as work:
            write(work)
    return folder


def decoding(*videos: Path) -> Yardstick:
    def job():
        for video in videos:
            with av.open(str(video)) as container:
                container.streams.video[0].codec_context.thread_type = "AUTO"
                deque(container.decode(video=0), 0)

    return Yardstick("decoding", job)


def parsing(*tables: Path) -> Yardstick:
    import pandas as pd

    return Yardstick("`read_csv`", lambda: [pd.read_csv(table) for table in tables])


def repeat_video(source: Path, target: Path, lap_s: float, laps: int) -> None:
    with av.open(str(target), "w") as out:
        copy = None
        for lap in range(laps):
            with av.open(str(source)) as video:
                stream = video.streams.video[0]
                copy = copy or out.add_stream_from_template(stream)
                shift = round(lap * lap_s / stream.time_base)
                for packet in video.demux(stream):
                    if packet.dts is not None:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                        out.mux(packet)
