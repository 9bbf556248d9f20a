"""Writing results: whole or not at all, and never over an input."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from sport_core import __version__
from sport_core.errors import InputError
from sport_core.words import printable

T = TypeVar("T")

Summary = dict[str, Any]
_QUIET: ContextVar[bool | None] = ContextVar("quiet", default=None)


@contextmanager
def result_folder(
    out: Path, inputs: Sequence[Path] = (), outdates: Callable[[Path], Iterable[Path]] = lambda _: ()
) -> Iterator[Path]:
    """A scratch folder whose files move into `out` only if the block succeeds.

    `outdates` lists those files and folders of an earlier result in `out` that must not outlive it.
    """
    if out.exists() and not out.is_dir():
        raise InputError(out, "is a file; the results need a folder")
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=".partial-", dir=out))
    try:
        yield work
        protected = {path.resolve() for path in inputs}
        protected |= {folder for path in protected for folder in path.parents}
        written = sorted(work.iterdir())
        for file in written:
            if (out / file.name).resolve() in protected:
                raise InputError(out / file.name, "is or holds an input, and a result would overwrite it")
        outdated = [old for old in outdates(out) if old.resolve() not in protected]
        for file in written:
            if (out / file.name).is_dir() and out / file.name not in outdated:
                raise InputError(out / file.name, "is a folder that a result would overwrite")
        for old in outdated:
            if old.is_dir():
                shutil.rmtree(old)
            else:
                old.unlink(missing_ok=True)
        for file in written:
            file.replace(out / file.name)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        with suppress(OSError):
            for folder in created:
                folder.rmdir()  # succeeds only where nothing was written


def as_json(summary: Mapping[str, object]) -> str:
    return json.dumps(summary, indent=2, allow_nan=False) + "\n"


def versioned(format_version: int, **values: Any) -> Summary:
    """A summary, which begins by saying what wrote it."""
    return {"format_version": format_version, "software_version": __version__, **values}


def write_summary(folder: Path, summary: Mapping[str, object]) -> None:
    (folder / "summary.json").write_text(as_json(summary), encoding="utf-8")


def progress(items: Iterable[T], total: int | None, label: str, unit: str = "frames") -> Iterable[T]:
    """A bar on standard error, where that is a terminal."""
    return tqdm(
        items, printable(label), total, leave=False, file=sys.stderr, unit=f" {unit}", disable=_QUIET.get()
    )


@contextmanager
def quiet() -> Iterator[None]:
    """No bars, for work that runs beside other work."""
    token = _QUIET.set(True)
    try:
        yield
    finally:
        _QUIET.reset(token)
