"""Writing results: whole or not at all, and never over an input."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from sport_core.errors import InputError

T = TypeVar("T")


@contextmanager
def result_folder(out: Path, inputs: Sequence[Path] = (), outdates: Sequence[str] = ()) -> Iterator[Path]:
    """A scratch folder whose files move into `out` only if the block succeeds.

    `outdates` names optional files of an earlier result, which must not outlive it.
    """
    if out.exists() and not out.is_dir():
        raise InputError(out, "is a file; the results need a folder")
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=".partial-", dir=out))
    try:
        yield work
        protected = {path.resolve() for path in inputs}
        written = sorted(work.iterdir())
        for file in written:
            if (out / file.name).resolve() in protected:
                raise InputError(out / file.name, "is an input, and a result would overwrite it")
        for name in outdates:
            if (out / name).resolve() not in protected:
                (out / name).unlink(missing_ok=True)
        for file in written:
            file.replace(out / file.name)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        with suppress(OSError):
            for folder in created:
                folder.rmdir()  # succeeds only where nothing was written


def as_json(summary: Mapping[str, object]) -> str:
    return json.dumps(summary, indent=2, allow_nan=False) + "\n"


def progress(items: Iterable[T], total: int | None, label: str) -> Iterable[T]:
    """A bar on standard error, where that is a terminal."""
    return tqdm(items, label, total, leave=False, file=sys.stderr, unit=" frames", disable=None)
