"""FIT files, through fitdecode."""

from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any

import fitdecode

from sport_core.errors import InputError

MAX_FIT_BYTES, MOST_MESSAGES = 50_000_000, 1_000_000  # a day at one record a second has 86,400
RAW_FIELDS = {"left_right_balance"}  # fitdecode turns two of its numbers into the names of bit masks


def is_fit(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12)[8:] == b".FIT"


def read_fit(path: Path) -> dict[str, list[dict[str, Any]]]:
    """The messages of each name, in order, with their valid fields. Developers' fields keep their names."""
    if not is_fit(path):
        raise InputError(path, "not a FIT file")
    if path.stat().st_size > MAX_FIT_BYTES:
        raise InputError(path, f"larger than {MAX_FIT_BYTES // 10**6} MB, the limit for a FIT file")
    messages = defaultdict(list)
    try:
        with fitdecode.FitReader(
            path, check_crc=fitdecode.CrcCheck.RAISE, error_handling=fitdecode.ErrorHandling.IGNORE
        ) as reader:
            frames = iter(reader)
            for frame in islice(frames, MOST_MESSAGES):
                if isinstance(frame, fitdecode.FitDataMessage):
                    valid = (field for field in frame.fields if field.value is not None)
                    fields = {f.name: f.raw_value if f.name in RAW_FIELDS else f.value for f in valid}
                    messages[frame.name].append(fields)
            too_long = next(frames, None) is not None
    except Exception as error:  # on damaged definitions fitdecode fails with errors of any class
        raise InputError(path, f"the FIT file is damaged or cut short: {error}") from None
    if too_long:
        raise InputError(path, f"has more than {MOST_MESSAGES:,} messages, the limit for a FIT file")
    return dict(messages)
