"""A node's line on /diagnostics (REP 107)."""

import threading
import time
from collections.abc import Callable

from sport_core.messages import header, make, serialised

DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
OK, WARN, ERROR, STALE = range(4)
STALE_AFTER_S = 2.0


class Health:
    """Workers count; a timer reports. Rate and latency cover the time since the last report."""

    def __init__(self) -> None:
        self.waiting_for = ""
        self.needed: Callable[[], bool] = lambda: True
        """Whether silence is a fault."""
        self._lock = threading.Lock()
        self._frames = self._dropped = self._reported_dropped = 0
        self._latencies_s: list[float] = []
        self._problem = ""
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
            self._problem = str(cause) or self._problem

    def problem(self, cause: object) -> None:
        self._problem = str(cause)

    def silent_s(self) -> float:
        return float("inf") if self._heard_at is None else time.monotonic() - self._heard_at

    def report(self, name: str, stamp_ns: int) -> tuple[int, str, bytes]:
        """The level, the message, and both as a DiagnosticArray."""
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
            }
            if self._problem:
                level, text = ERROR, self._problem
            elif not self.needed():
                level, text = OK, "idle"
            elif self.silent_s() > STALE_AFTER_S:
                level, text = STALE, f"waiting for {self.waiting_for}"
            elif self._dropped > self._reported_dropped:
                level, text = WARN, "cannot keep up: dropping frames"
            else:
                level, text = OK, "running"
            self._reported_at, self._reported_dropped, self._problem = now, self._dropped, ""
        pairs = [make("diagnostic_msgs/msg/KeyValue", key=key, value=value) for key, value in values.items()]
        status = make(
            "diagnostic_msgs/msg/DiagnosticStatus",
            level=level,
            name=name,
            message=text,
            hardware_id="",
            values=pairs,
        )
        return level, text, serialised(make(DIAGNOSTICS, header=header(stamp_ns, ""), status=[status]))
