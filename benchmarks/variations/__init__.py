"""Every reader of text, on its files as people save them. Each must read as the clean file does."""

import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from benchmarks.variations.changes import variations_of
from benchmarks.variations.samples import DATA, made_samples, real_samples
from sport_core.errors import InputError

SAME, AMBIGUOUS, FAILED = "same result", "refused as ambiguous", "failed"


@dataclass(frozen=True)
class Trial:
    variation: str
    outcome: str
    fault: str = ""


def leaves(value):
    """A result as a flat series of arrays and words, without the file's path."""
    if isinstance(value, BaseModel):
        value = value.model_dump()
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, pd.DataFrame):
        value = {name: column.to_numpy() for name, column in value.items()}
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda item: str(item[0]))
    if isinstance(value, list | tuple):
        yield str(len(value))
        for each in value:
            yield from leaves(each)
    elif not isinstance(value, Path):
        array = np.asarray(value)
        yield array if array.dtype.kind in "fciu" else str(array.tolist())


def same(first, second):
    def equal(a, b):
        if isinstance(a, str) or isinstance(b, str):
            return type(a) is type(b) and a == b
        return a.shape == b.shape and np.allclose(a, b, rtol=1e-11, atol=1e-6, equal_nan=True)

    first, second = list(leaves(first)), list(leaves(second))
    return len(first) == len(second) and all(map(equal, first, second))


def trials(sample, folder):
    """A refusal passes only if the variation has two readings, and the message says which."""
    path = folder / "Régate (copy 2)" / sample.file_name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(sample.text.encode())
    expected = sample.read(path)
    for name, data, ambiguity in variations_of(sample):
        path.write_bytes(data)
        try:
            yield Trial(name, SAME) if same(sample.read(path), expected) else Trial(name, FAILED, "misread")
        except InputError as error:
            fair = ambiguity and re.search(ambiguity, error.cause) and path.name in error.subject
            yield Trial(name, AMBIGUOUS if fair else FAILED, error.cause)
        except Exception as error:
            yield Trial(name, FAILED, repr(error))


def main():
    counts, faults = defaultdict(Counter), []
    with tempfile.TemporaryDirectory() as folder:
        for sample in [*made_samples(), *real_samples()]:
            counts[sample.reader]["real" if sample.real else "made"] += 1
            for trial in trials(sample, Path(folder)):
                counts[sample.reader].update(["tried", trial.outcome])
                if trial.outcome == FAILED:
                    faults.append(f"- {sample.reader}, {sample.file_name}, {trial.variation}: {trial.fault}")
    columns = ["made", "real", "tried", SAME, AMBIGUOUS, FAILED]
    print(f"| reader | made files | real files | variations tried | {SAME} | {AMBIGUOUS} | {FAILED} |")
    print("|---" * 7 + "|")
    for reader, count in [*sorted(counts.items()), ("**all**", sum(counts.values(), Counter()))]:
        print(f"| {reader} |", *(f"{count[column]:,} |" for column in columns))
    print("", *faults, *["The real files are not in ../shared/data."] * (not DATA.is_dir()), sep="\n")
