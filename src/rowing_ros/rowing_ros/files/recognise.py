"""Which reader a file needs, by what is in it."""

from pathlib import Path

import numpy as np

from rowing_ros.files.ergometer import is_impulses, read_capture, read_impulses
from rowing_ros.files.fit import read_rowing_fit
from rowing_ros.files.layouts import Export, known_layouts
from rowing_ros.files.logs import read_log
from rowing_ros.files.peach import PeachExport
from rowing_ros.files.plain import mapped_layouts, plain_export, read_traces
from rowing_ros.files.talos import is_talos, read_talos
from rowing_ros.recording import Recording, check_duration
from rowing_ros.settings import FileSettings
from sport_core.errors import InputError
from sport_core.fit import is_fit
from sport_core.sheet import Sheet
from sport_core.text import NotTextError


class UnknownLayoutError(InputError):
    """The file is none that we know, as opposed to a damaged one of ours."""


def is_bag(path: Path) -> bool:
    """Without `sport_core.footage.is_bag`, which would load the video libraries for every CSV file."""
    files = path.iterdir() if path.is_dir() else [path]
    return any(file.suffix in (".mcap", ".db3") for file in files)


def read_recording(path: Path, settings: FileSettings | None = None) -> Recording:
    if is_bag(path):
        from rowing_ros.files.bag import read_bag

        recording = read_bag(path)
    elif is_fit(path):
        recording = read_rowing_fit(path)
    else:
        recording = _read_text(_sheet(path), settings or FileSettings())
    if recording.clocks_s:
        check_duration(path, float(np.ptp([clock[end] for clock in recording.clocks_s for end in (0, -1)])))
    elif recording.log is None:
        raise InputError(path, "holds no oar angle, acceleration, speed or place")
    return recording


def _sheet(path: Path) -> Sheet:
    try:
        return Sheet(path)
    except NotTextError as error:
        raise UnknownLayoutError(path, error.cause) from None


def _export(sheet: Sheet, settings: FileSettings) -> Export | None:
    for layout in [*(mapped_layouts(settings.columns) if settings.columns else ()), *known_layouts()]:
        if header := layout.header_in(sheet):
            return Export(sheet, layout, header)
    return plain_export(sheet)


def _read_text(sheet: Sheet, settings: FileSettings) -> Recording:
    if (peach := PeachExport(sheet)).recognised:
        return peach.recording()
    if is_talos(sheet):
        return read_talos(sheet)
    if export := _export(sheet, settings):
        needs = export.layout.needs
        return (read_capture if "payload" in needs else read_log if "rate_spm" in needs else read_traces)(
            export
        )
    if is_impulses(sheet):
        return read_impulses(sheet, settings)
    if next(sheet.filled(0), None) is None:
        raise UnknownLayoutError(sheet.path, "empty")
    names = max((list(filter(None, header.names)) for header in sheet.headers[:30]), key=len, default=[])
    seen = f" with the columns {', '.join(names[:6])[:120]}{', ...' * (len(names) > 6)}" * (len(names) > 1)
    advice = f"{settings.columns} does not fit it" if settings.columns else "--columns maps a plain CSV file"
    raise UnknownLayoutError(sheet.path, f"an unknown layout{seen}{sheet.beyond_limits()}; {advice}")
