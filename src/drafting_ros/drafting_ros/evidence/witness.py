"""A ring buffer of the last frames, which a call writes to a journal at once.

Pictures wait untouched for a moment, and are compressed only if somebody is then in the zone.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from drafting_ros.evidence.journal import SUFFIX, Context, Docket, Entry, Journal
from drafting_ros.evidence.stills import Stills
from drafting_ros.observations import IN_ZONE, PERSON, Call, Verdicts
from drafting_ros.rules import Rule
from sport_core.clock import to_ns
from sport_core.pictures import BgrPicture, Picture

CLIP_WIDTH_PX = 960
CLIP_PERIOD_NS = to_ns(0.095)
BEFORE_NS, AFTER_NS = to_ns(2.0), to_ns(3.0)
UNTOUCHED_NS = BEFORE_NS + to_ns(1.1)  # an entry is noticed up to a second late
LONGEST_RING_S = 180.0
COMMIT_EVERY_NS = to_ns(1.0)


@dataclass
class _Moment:
    verdicts: Verdicts
    picture: Picture | None
    jpeg: bytes | None = None

    def entry(self) -> Entry:
        if self.picture:
            self.jpeg, self.picture = BgrPicture(self.picture.shrunk(CLIP_WIDTH_PX)).compressed()[1], None
        return self.verdicts, self.jpeg


@dataclass
class _Open:
    journal: Journal
    decided_ns: int
    waiting: list[Entry] = field(default_factory=list)


class Witness:
    def __init__(self, rule: Rule, context: Callable[[], Context], place: Callable[[Call], Path]) -> None:
        """`place` names the folder that a call's evidence will have; its journal lies beside that."""
        self._context, self._place = context, place
        # Long enough for the allowance of a rider who passes one other.
        longest_s = 2 * max(rule.allowed_s, rule.drop_back_s or 0) + rule.time_margin_s + 15
        self._ring_ns = to_ns(min(longest_s, LONGEST_RING_S))
        self._fresh: deque[_Moment] = deque()
        self._ring: deque[_Moment] = deque()
        self._stills = Stills()
        self._open: list[_Open] = []
        self._zero_ns: int | None = None
        self._pictured_ns = self._wanted_ns = -(2**62)

    def add(self, verdicts: Verdicts, picture: Picture | None) -> list[Journal]:
        """Returns the journals that this frame completes."""
        now_ns = verdicts.stamp_ns
        self._zero_ns = now_ns if self._zero_ns is None else self._zero_ns
        if any(v.state == IN_ZONE and v.gap.kind != PERSON for v in verdicts.verdicts):
            self._wanted_ns = now_ns
        moment = _Moment(verdicts, None)
        if picture and (now_ns - self._pictured_ns >= CLIP_PERIOD_NS or verdicts.calls):
            moment.picture, self._pictured_ns = picture, now_ns
            if self._wanted_ns == now_ns:
                self._stills.consider(picture, verdicts)
        self._keep(moment)

        for case in self._open:
            case.waiting.append(moment.entry())
            if now_ns - case.waiting[0][0].stamp_ns >= COMMIT_EVERY_NS:
                case.journal.extend(case.waiting)
                case.waiting = []
        for call in verdicts.calls:
            self._open.append(_Open(self._begin(call, self._zero_ns), now_ns))
        return self.close(now_ns - AFTER_NS)

    def close(self, decided_by_ns: float = float("inf")) -> list[Journal]:
        """Complete the journals of the calls made by then."""
        due = [case for case in self._open if case.decided_ns <= decided_by_ns]
        for case in due:
            self._open.remove(case)
            case.journal.extend(case.waiting)
        return [case.journal for case in due]

    def _keep(self, moment: _Moment) -> None:
        now_ns = moment.verdicts.stamp_ns
        self._fresh.append(moment)
        while now_ns - self._fresh[0].verdicts.stamp_ns > UNTOUCHED_NS:
            old = self._fresh.popleft()
            if self._wanted_ns + BEFORE_NS > old.verdicts.stamp_ns:
                old.entry()
            old.picture = None
            self._ring.append(old)
        while self._ring and now_ns - self._ring[0].verdicts.stamp_ns > self._ring_ns:
            self._ring.popleft()

    def _begin(self, call: Call, zero_ns: int) -> Journal:
        folder = self._place(call)
        folder.parent.mkdir(parents=True, exist_ok=True)
        journal = Journal(folder.with_name(folder.name + SUFFIX))
        moments = (m for m in (*self._ring, *self._fresh) if m.verdicts.stamp_ns >= call.start_ns - BEFORE_NS)
        docket = Docket(context=self._context(), call=call, zero_ns=zero_ns)
        journal.begin(docket, self._stills.best(call.rider), map(_Moment.entry, moments))
        return journal
