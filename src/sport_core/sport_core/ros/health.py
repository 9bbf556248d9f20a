"""A node's line on /diagnostics (REP 107)."""

import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sport_core.messages import header, make, serialised

DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
OK, WARN, ERROR, STALE = range(4)
STALE_AFTER_S, BEHIND_AFTER_S = 2.0, 10.0
MOST_PROBLEMS = 3  # in one report, so that a lasting one hides no other
FINISHED, LOSS_KEY = "finished", "without_it"


class Status(NamedTuple):
    name: str
    level: int
    text: str
    values: Iterable[tuple[str, str]] = ()


def encode_statuses(statuses: Iterable[Status], stamp_ns: int) -> bytes:
    def message(status: Status) -> Any:
        return make(
            "diagnostic_msgs/msg/DiagnosticStatus",
            level=status.level,
            name=status.name,
            message=status.text,
            hardware_id="",
            values=[make("diagnostic_msgs/msg/KeyValue", key=k, value=v) for k, v in status.values],
        )

    return serialised(make(DIAGNOSTICS, header=header(stamp_ns, ""), status=[*map(message, statuses)]))


class Health:
    """Workers count; a timer reports. Rate and latency cover the time since the last report."""

    def __init__(self) -> None:
        self.waiting_for = ""
        self.needed: Callable[[], bool] = lambda: True
        """Whether silence is a fault."""
        self._last_word: tuple[int, str] | None = None
        self._lock = threading.Lock()
        self._frames = self._dropped = self._reported_dropped = 0
        self._latencies_s: list[float] = []
        self._problems: list[str] = []
        self._reported_at = time.monotonic()
        self._heard_at: float | None = None

    def done(self, arrived_at: float) -> None:
        with self._lock:
            self._heard_at = time.monotonic()
            self._frames += 1
            self._latencies_s.append(self._heard_at - arrived_at)

    def drop(self, cause: object = "") -> None:
        with self._lock:
            self._dropped += 1
        self.problem(cause)

    def problem(self, cause: object) -> None:
        with self._lock:
            if (text := str(cause)) and text not in self._problems and len(self._problems) < MOST_PROBLEMS:
                self._problems.append(text)

    def end(self, failure: object) -> None:
        self._last_word = (OK, FINISHED) if failure is None else (ERROR, str(failure))

    def silent_s(self) -> float:
        return float("inf") if self._heard_at is None else time.monotonic() - self._heard_at

    def report(self, name: str, loss: str) -> Status:
        with self._lock:
            now = time.monotonic()
            latencies_s, self._latencies_s = self._latencies_s, []
            values = {
                "rate_hz": f"{len(latencies_s) / (now - self._reported_at):.1f}",
                "latency_s": f"{sum(latencies_s) / len(latencies_s):.4f}" if latencies_s else "",
                "worst_latency_s": f"{max(latencies_s):.4f}" if latencies_s else "",
                "frames": str(self._frames),
                "dropped_frames": str(self._dropped),
                "input_age_s": "" if self._heard_at is None else f"{self.silent_s():.2f}",
                LOSS_KEY: loss,
            }
            if self._last_word:
                level, text = self._last_word
            elif self._problems:
                level, text = ERROR, "; ".join(self._problems)
            elif not self.needed():
                level, text = OK, "idle"
            elif self._dropped > self._reported_dropped:  # also while one slow answer keeps the node silent
                level, text = WARN, "cannot keep up: dropping frames"
            elif self.silent_s() > STALE_AFTER_S:
                level, text = STALE, f"waiting for {self.waiting_for}"
            elif latencies_s and latencies_s[-1] > BEHIND_AFTER_S:
                level, text = WARN, "cannot keep up: falling behind"
            else:
                level, text = OK, "running"
            self._reported_at, self._reported_dropped, self._problems = now, self._dropped, []
        return Status(name, level, text, values.items())
