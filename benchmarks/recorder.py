"""kill -9 on the recorder at random moments: does every bag open, and how much of it is lost?"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Reader

from sport_core import messages
from sport_core.bags import Bag
from sport_core.retention import finish_bags
from sport_core.ros.listening import observer
from sport_core.ros.topics import message_class, quality

KILLS, RATE_HZ, MESSAGE_BYTES = 20, 30, 35_000


def start_recorder(folder, **parameters):
    parameters = {"record_topics": "pictures", "bag_folder": folder, "reserve_gb": 0} | parameters
    words = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    code = "from sport_core.nodes.recorder import main; main()"
    return subprocess.Popen([sys.executable, "-c", code, "--ros-args", *words], stderr=subprocess.DEVNULL)


def seconds_lost(folder, storage, after_s):
    """Kills one recorder `after_s` after it first hears. Raises if its bag does not open, or has a hole."""
    with observer() as (node, _), start_recorder(folder, storage=storage, split_mb=1) as recorder:
        kind = messages.COMPRESSED_IMAGE
        publisher = node.create_publisher(message_class(kind), "pictures", quality(latched=False))
        try:
            while not publisher.get_subscription_count():
                assert recorder.poll() is None
                time.sleep(0.02)
            sent, end_ns = [], time.time_ns() + after_s * 1e9
            while (now_ns := time.time_ns()) < end_ns:
                publisher.publish(messages.encode_compressed(now_ns, "noise", os.urandom(MESSAGE_BYTES)))
                sent.append(now_ns)
                time.sleep(1 / RATE_HZ)
        finally:
            recorder.kill()
    (path,) = folder.iterdir()
    kept = [messages.stamp_of(record.data) for record in Bag(path).records(["/pictures"])]
    first = sent.index(kept[0]) if kept else 0
    assert kept == sent[first : first + len(kept)]
    finish_bags([path])
    with Reader(path) as reader:
        assert len(list(reader.messages())) == len(kept)
    return (now_ns - (kept or sent)[-1 if kept else 0]) / 1e9


def main():
    random = np.random.default_rng()
    for storage in ("mcap", "sqlite3"):
        with tempfile.TemporaryDirectory() as scratch:
            lost_s = [
                seconds_lost(Path(scratch, str(n)), storage, random.uniform(0.2, 4)) for n in range(KILLS)
            ]
        print(f"{storage}: all {KILLS} bags open; at most {max(lost_s):.2f} s lost", flush=True)
