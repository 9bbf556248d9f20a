"""A folder's manifest of hashes, in the form that ``sha256sum -c`` also reads."""

import hashlib
import re
from itertools import chain
from pathlib import Path

from sport_core.errors import InputError

MANIFEST = "SHA256SUMS"
LITTER = {".ds_store", "thumbs.db", "desktop.ini"}  # file browsers leave these by looking
BLOCK_BYTES = 1 << 20


def sha256(*paths: Path) -> str:
    """Of files one after another. A folder stands for its files, in the order of their names."""
    digest = hashlib.sha256()
    listed = (
        sorted(f for f in p.iterdir() if _counts(f) and f.is_file()) if p.is_dir() else [p] for p in paths
    )
    for each in chain.from_iterable(listed):
        with each.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()


def _counts(path: Path) -> bool:
    return path.name.lower() not in LITTER and not path.name.startswith("._") and path.name != MANIFEST


def seal(folder: Path) -> str:
    """Write the manifest. Its own hash, the seal, is what to keep elsewhere."""
    lines = [f"{sha256(file)}  {file.name}\n" for file in sorted(filter(_counts, folder.iterdir()))]
    (folder / MANIFEST).write_text("".join(lines), encoding="utf-8", newline="\n")
    return sha256(folder / MANIFEST)


def verify(folder: Path) -> str:
    """The seal of a folder in which nothing is changed, missing or added."""
    manifest = folder / MANIFEST
    lines = manifest.read_text(encoding="utf-8", errors="replace").splitlines()
    entries = [re.fullmatch(r"([0-9a-f]{64})  ([^/\\]+)", line) for line in lines]
    if not entries or not all(entries):
        raise InputError(manifest, "is damaged")
    hashes = {entry[2]: entry[1] for entry in entries if entry}
    present = {file.name for file in folder.iterdir() if _counts(file)}
    for name in sorted(present | hashes.keys()):
        if name not in present or name not in hashes:
            raise InputError(folder / name, "was added after sealing" if name in present else "is missing")
        if (folder / name).is_symlink() or not (
            folder / name
        ).is_file():  # it could lead anywhere, or never end
            raise InputError(folder / name, "is not a plain file")
        if sha256(folder / name) != hashes[name]:
            raise InputError(folder / name, "has changed since it was sealed")
    return sha256(manifest)
