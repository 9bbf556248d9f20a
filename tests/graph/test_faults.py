import subprocess
from itertools import count

import numpy as np

from sport_core import messages
from sport_core.pictures import BgrPicture, Frame

ERROR = b"\x02"


def test_a_node_names_spoilt_input_and_speaks_for_a_killed_neighbour(
    watch, diagnostics, executable, tmp_path
):
    from sensor_msgs.msg import CompressedImage, Image

    def start(name, *parameters):
        words = [word for parameter in parameters for word in ("-p", parameter)]
        return subprocess.Popen([executable("sport_core", name), "--ros-args", *words], cwd=tmp_path)

    def says(name, words):
        return lambda: any(status[:2] == (name, ERROR) and words in status[2] for status in diagnostics)

    def reports(name):
        return sum(status[0] == name for status in diagnostics)

    pictures, video = watch.create_publisher(Image, "image_raw", 8), []
    watch.create_subscription(CompressedImage, "image_raw/h264", video.append, 8)
    camera = {"stamps_ns": count(10**13, 10**8), "width_px": 64}

    def send():
        picture = BgrPicture(np.zeros((48, camera["width_px"], 3), np.uint8))
        pictures.publish(messages.encode_frame(Frame(next(camera["stamps_ns"]), picture), messages.IMAGE))

    watch.create_timer(0.1, send)
    with start("encoder") as encoder, start("recorder", "record_topics:=image_raw") as recorder:
        try:
            watch.until(lambda: video)
            camera.update(stamps_ns=count(10**12, 10**8), width_px=96)
            watch.until(says("/encoder", "image_raw: stamps jumped back by 900"))
            watch.until(says("/encoder", "size changed to 96x48"))
            watch.until(lambda: video[-1].header.stamp.sec < 2000)
            diagnostics.clear()
            watch.until(lambda: min(reports("/encoder"), reports("/recorder")) >= 3)
            recorder.kill()
            watch.until(says("/recorder", "has died or hangs, so nothing is recorded"))
        finally:
            recorder.kill()
            encoder.terminate()
    assert encoder.returncode == 0


def test_a_missing_params_file_is_refused(executable):
    command = [executable("sport_core", "encoder"), "--ros-args", "-p", "params_file:=/no/such.yaml"]
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    assert (result.returncode, "params_file" in result.stderr) == (2, True)
