"""Results from the verdicts that the nodes recorded in a bag, without judging its pictures again."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from drafting_ros.evidence.clerk import Clerk
from drafting_ros.evidence.witness import AFTER_NS, BEFORE_NS
from drafting_ros.ledger import Ledger
from drafting_ros.messages import PROVENANCE, RULE, VERDICTS
from drafting_ros.observations import Call, Verdicts
from drafting_ros.rules import Rule
from drafting_ros.summary import publish, summarise
from sport_core.bags import Bag
from sport_core.clock import to_s
from sport_core.errors import InputError
from sport_core.h264 import KEYFRAME_EVERY_NS
from sport_core.results import Summary, progress, result_folder

LONGEST_REPEAT_S = 60


def recorded_rule(bag: Bag) -> Rule | None:
    """None unless the bag has the verdicts of one camera under one rule."""
    topics, rule_topics = bag.topics_of(VERDICTS.type_name), bag.topics_of(RULE.type_name)
    rules = set(bag.decoded(RULE, *rule_topics))
    return rules.pop() if len(topics) == len(rule_topics) == len(rules) == 1 else None


def report_recorded(bag_path: Path, out: Path, notes: Sequence[str] = (), evidence: bool = False) -> Summary:
    """The results of ``analyze``; with `evidence` also that, if the bag has the pictures."""
    bag = Bag(bag_path)
    if (rule := recorded_rule(bag)) is None:
        raise InputError(
            bag_path, "needs the verdicts of one camera under one rule; analyze judges pictures afresh"
        )
    used: dict[str, Any] = {"verdicts": f"recorded on {bag.topics_of(VERDICTS.type_name)[0]}"}
    for record in bag.records(bag.topics_of(PROVENANCE.type_name)):
        try:
            used |= json.loads(PROVENANCE.decode(record.data, bag.path).json)
        except (ValueError, TypeError, RecursionError):
            raise InputError(bag_path, f"a damaged message on {record.topic}") from None
    topic = bag.image_topic(None) if evidence else None
    camera = bag.camera(topic) if topic else None
    clerk = Clerk(bag_path, out) if camera else None
    with (
        result_folder(out, [bag_path], lambda _: clerk.replaced if clerk else ()) as folder,
        closing(Ledger()) as ledger,
    ):
        calls: list[Call] = []
        for verdicts in _verdicts(bag):
            ledger.add(verdicts)
            calls += verdicts.calls
        if calls and clerk and topic and camera:
            clerk.begin(folder, rule, camera, used, notes)
            _show_calls(bag, topic, calls, clerk)
            clerk.seal(ledger.violations)
        return publish(folder, summarise(bag_path, ledger, rule, used, notes), ledger, rule)


def _verdicts(bag: Bag) -> Iterator[Verdicts]:
    topics, last_ns = bag.topics_of(VERDICTS.type_name), None
    for number, record in enumerate(progress(bag.records(topics), bag.counts[topics[0]], bag.path.name)):
        verdicts = VERDICTS.decode(record.data, bag.path)
        if last_ns is None or verdicts.stamp_ns > last_ns:  # a restarted node repeats its last inputs
            last_ns = verdicts.stamp_ns
            yield verdicts
        elif to_s(last_ns - verdicts.stamp_ns) > LONGEST_REPEAT_S:
            raise InputError(bag.path, f"time jumps back after frame {number}")


def _show_calls(bag: Bag, topic: str, calls: Sequence[Call], clerk: Clerk) -> None:
    """Only the pictures about a call are decoded."""
    spans_ns = [(c.start_ns - BEFORE_NS - 2 * KEYFRAME_EVERY_NS, c.decided_ns + 2 * AFTER_NS) for c in calls]
    frames = bag.frames(topic, lambda stamp_ns: any(start <= stamp_ns <= end for start, end in spans_ns))
    frame = next(frames, None)
    for verdicts in _verdicts(bag):
        while frame and frame.stamp_ns < verdicts.stamp_ns:
            frame = next(frames, None)
        clerk.add(verdicts, frame.picture if frame and frame.stamp_ns == verdicts.stamp_ns else None)
