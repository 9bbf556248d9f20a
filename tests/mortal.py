"""A job for workers, which they can import without the tests."""

import os
import signal


def dies_once_or_always(folder, when):
    if when == "always" or (when == "once" and not (folder / when).exists()):
        (folder / when).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return when.upper()
