"""Nodes speak for those that have died, since a killed node cannot, and DDS notices only after 20 s."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sport_core.messages import deserialised
from sport_core.ros.health import DIAGNOSTICS, FINISHED, LOSS_KEY

MISSED_REPORTS = 3


@dataclass
class _Entry:
    loss: str
    missed: int = 0


def _namespace(name: str) -> str:
    return name[: name.rindex("/") + 1]


class Roll:
    """The suite's nodes that have reported on /diagnostics in this namespace, above it or below it."""

    def __init__(self, name: str, is_running: Callable[[str], bool]) -> None:
        """`is_running` tells a node from a recording of one."""
        self._namespace, self._is_running = _namespace(name), is_running
        self._entries: dict[str, _Entry] = {}

    def hear(self, data: bytes) -> None:
        for status in deserialised(data, DIAGNOSTICS, "/diagnostics").status[:1]:  # the rest are not its own
            loss = next((pair.value for pair in status.values if pair.key == LOSS_KEY), None)
            if status.message == FINISHED:
                self._entries.pop(status.name, None)
            elif loss is not None and (status.name in self._entries or self._is_neighbour(status.name)):
                self._entries[status.name] = _Entry(loss)

    def _is_neighbour(self, name: str) -> bool:
        if not self._is_running(name):
            return False
        return name.startswith(self._namespace) or self._namespace.startswith(_namespace(name))

    def call(self) -> Iterator[tuple[str, str]]:
        """Each absent node, and what to say of it. Counts reports, so that a stalled caller blames nobody."""
        for name, entry in self._entries.items():
            entry.missed += 1
            if entry.missed >= MISSED_REPORTS:
                yield name, f"has died or hangs, so {entry.loss}"
