"""When and where a moment of a recording was."""

from bisect import bisect
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from drafting_ros.evidence.dossier import EARLIEST_DATE_S
from drafting_ros.messages import VERDICTS
from sport_core import messages
from sport_core.bags import Bag
from sport_core.chapters import Chapters, recording_files
from sport_core.clock import to_ns, to_s
from sport_core.footage import is_bag
from sport_core.footage_settings import FootageSettings
from sport_core.sensors import Fix

STALEST_FIX_NS = to_ns(5.0)


class Whereabouts:
    def __init__(self, path: Path, settings: FootageSettings, by_verdicts: bool = False) -> None:
        """Times count from the first picture, or from the first recorded verdict."""
        self._zero_ns, self._start, self._clock = 0, None, None
        if is_bag(path):
            bag = Bag(path)
            topic = bag.topics_of(VERDICTS.type_name)[0] if by_verdicts else bag.image_topic(settings.topic)
            self._zero_ns = messages.stamp_of(next(bag.records([topic or ""])).data)
            if to_s(self._zero_ns) > EARLIEST_DATE_S:
                self._start, self._clock = (
                    datetime.fromtimestamp(to_s(self._zero_ns), timezone.utc),
                    "computer",
                )
            readings = bag.readings(topic) if (topic := bag.sensor_topics().get("fix")) else iter(())
        else:
            chapters = Chapters(recording_files(path), settings.capture_fps)
            readings, first = chapters.readings(), chapters.videos[0]
            self._start, self._clock = chapters.gps_start(), "GPS"
            if self._start is None:
                self._start = first.created
                self._clock = "camera" if self._start else None
        self._fixes = sorted(reading for reading in readings if isinstance(reading, Fix))

    def at(self, time_s: float) -> dict[str, Any]:
        stamp_ns = self._zero_ns + to_ns(time_s)
        after = bisect(self._fixes, stamp_ns, key=lambda fix: fix.stamp_ns)
        near = [
            f
            for f in self._fixes[max(after - 1, 0) : after + 1]
            if abs(f.stamp_ns - stamp_ns) < STALEST_FIX_NS
        ]
        fix = min(near, key=lambda fix: abs(fix.stamp_ns - stamp_ns), default=None)
        return {
            "time": self._start and (self._start + timedelta(seconds=time_s)).isoformat(),
            "clock": self._clock,
            "latitude_deg": fix and round(fix.latitude_deg, 6),
            "longitude_deg": fix and round(fix.longitude_deg, 6),
        }
