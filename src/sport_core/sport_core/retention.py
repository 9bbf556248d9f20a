"""The bags that a recorder has left: finishing those that were cut off, and deleting the oldest files."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sport_core import bag_files
from sport_core.errors import InputError

MARK = ".recorder"
"""In each bag that may be trimmed. Nothing without it is ever deleted."""
LOCK = ".lock"


def keep_mark(file: Path) -> Path:
    return file.with_name(f"{file.name}.keep")


def own_bags(folder: Path) -> list[Path]:
    """Oldest first."""
    marks = sorted(folder.glob(f"*/{MARK}"), key=lambda mark: mark.stat().st_mtime_ns)
    return [mark.parent for mark in marks]


@contextmanager
def _unless_in_use(bag: Path) -> Iterator[bool]:
    try:
        held = FileLock(bag / LOCK).acquire(timeout=0)
    except Timeout:
        yield False
        return
    with held:
        yield True
    (bag / LOCK).unlink(missing_ok=True)


def _finish(bag: Path) -> None:
    try:
        bag_files.finish(bag)
    except Exception as error:  # each storage library has errors of its own
        raise InputError(bag, f"cannot be finished: {error}") from None


def finish_bags(bags: Collection[Path]) -> list[Path]:
    """Finish those that a stop or a power cut has left open, and return them."""
    finished = []
    for bag in bags:
        if not (bag / bag_files.METADATA).exists():
            with _unless_in_use(bag) as free:
                if free:
                    _finish(bag)
                    finished.append(bag)
    return finished


def trim(folder: Path, budget_bytes: float, room_bytes: float, needed: Collection[Path]) -> None:
    """Until the bags fit the budget and the disk has this room. `needed` ends the caller's bag."""
    growing = {file.parent for file in needed}
    bags = sorted(own_bags(folder), key=lambda bag: bag in growing)  # a bike's clock may have gone back
    files = [file for bag in bags for file in bag_files.files_of(bag)]
    excess = sum(file.stat().st_size for file in files) - budget_bytes
    excess = max(excess, room_bytes - shutil.disk_usage(folder).free)
    for file in files:
        if excess <= 0 or file in needed:
            return
        if not keep_mark(file).exists():
            size = file.stat().st_size
            if file.parent in growing:
                file.unlink()
            else:
                _delete_from_closed_bag(file)
            excess -= size * (not file.exists())


def _delete_from_closed_bag(file: Path) -> None:
    bag = file.parent
    with _unless_in_use(bag) as free:
        if free:
            (bag / bag_files.METADATA).unlink(missing_ok=True)  # first, so that it is never wrong
            file.unlink()
            if bag_files.files_of(bag):
                _finish(bag)
            else:
                (bag / MARK).unlink()
    with suppress(OSError):
        bag.rmdir()
