"""The ways in which one file gets saved. None changes what it says."""

import csv
import io
import json
import re
import unicodedata
from datetime import datetime

import yaml

THOUSANDS, DAY_OR_MONTH = "thousands or decimals|is ambiguous", "the day or the month"
NUMBER = re.compile(r"-?\d+(\.\d+)?")
MOMENT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+")
UNIT = re.compile(r"(.+?)_(m_s2|m_s|rad_s|s|m|px|deg|nm|n|w|rpm)")
UNIT_WORDS = {"s": "seconds", "m": "metres", "px": "pixels", "deg": "°"}
UNIT_SIGNS = {"m_s2": "m/s²", "m_s": "m/s", "rad_s": "rad/s", "nm": "Nm", "n": "N", "w": "W", "deg": "°"}
DATES = {
    "dates with a space": "%Y-%m-%d %H:%M:%S.%f",
    "dates with Z": "%Y-%m-%dT%H:%M:%S.%fZ",
    "dates with slashes": "%Y/%m/%d %H:%M:%S.%f",
    "dates with points": "%d.%m.%Y %H:%M:%S.%f",
    "dates with the month's name": "%b %d, %Y %H:%M:%S.%f",
    "dates, day first": "%d/%m/%Y %H:%M:%S.%f",
    "dates, month first, with AM and PM": "%m/%d/%Y %I:%M:%S.%f %p",
}


def of_any_text(text):
    lines = text.splitlines()
    yield "Windows line ends", text.replace("\n", "\r\n")
    yield "old Mac line ends", text.replace("\n", "\r")
    yield "doubled line ends", text.replace("\n", "\r\r\n")
    yield "mixed line ends", "".join(line + ("\n", "\r\n")[n % 2] for n, line in enumerate(lines))
    yield "no last line end", text.rstrip("\n")
    yield "empty lines around", f"\n\n{text}\n\n"
    yield "lines of spaces", text.replace("\n", "\n  \n", 3)
    yield "spaces at line ends", text.replace("\n", "  \n")
    yield "UTF-8 with a mark", text.encode("utf-8-sig")
    yield "UTF-16", text.replace("\n", "\r\n").encode("utf-16")
    yield "UTF-16, big-endian", ("\ufeff" + text).encode("utf-16-be")
    if not re.search("[^\0-\xff]", text):
        yield "Windows-1252", text.encode("cp1252")


def of_labels(text):
    yield "tabs", text.replace(" ", "\t")
    yield "aligned with spaces", re.sub("(?m)^| ", "   ", text.rstrip()) + "\n"
    yield "capitals", text.upper()
    yield "decimal commas", text.replace(".", ",")
    yield "commas", text.replace(" ", ",")
    yield "commas and spaces", text.replace(" ", ", ")
    yield "exponents", re.sub(r"(?<!\S)-?\d+(\.\d+)?(?!\S)", lambda n: f"{float(n[0]):.15e}", text)
    yield "a comment", f"# Côte de Lumière, stage 2\n{text}"


def joined(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return out.getvalue()


def with_cells(rows, pattern, change):
    return [[change(cell) if pattern.fullmatch(cell) else cell for cell in row] for row in rows]


def of_cells(rows, separator):
    """For any export, whatever its sections."""

    def numbers(thousands, mark):
        def spelled(cell):
            whole, point, rest = cell.partition(".")
            if thousands and re.fullmatch(r"-?[1-9]\d{3,14}", whole):
                whole = f"{int(whole):,}".replace(",", thousands)
            return whole + mark * bool(point) + rest

        return with_cells(rows, NUMBER, spelled)

    if separator == ";":
        rows = with_cells(rows, re.compile(r"-?\d+,\d+"), lambda cell: cell.replace(",", "."))
    width, text = max(map(len, rows)), joined(rows, separator)
    for name, other in {"commas": ",", "semicolons": ";", "tabs": "\t", "bars": "|"}.items():
        yield name, joined(rows, other)
    yield "decimal commas", joined(numbers("", ","), ";")
    yield "decimal commas between tabs", joined(numbers("", ","), "\t")
    yield "decimal commas in quotes", joined(numbers("", ","), ",")
    yield "thousands with commas", joined(numbers(",", "."), ","), THOUSANDS
    yield "thousands with points", joined(numbers(".", ","), ";"), THOUSANDS
    yield "thousands with spaces", joined(numbers("\u202f", ","), ";")
    yield "thousands with apostrophes", joined(numbers("\u2019", "."), ";")
    yield "typographic minus", joined(with_cells(rows, NUMBER, lambda n: n.replace("-", "\u2212")), separator)
    yield "all in quotes", joined(rows, separator, csv.QUOTE_ALL)
    yield (
        "spaces after separators",
        "".join(", ".join(joined([[c]]).strip("\n") * bool(c) for c in r) + "\n" for r in rows),
    )
    yield "padded to one width", joined([row + [""] * (width + 2 - len(row)) for row in rows], separator)
    yield "empty rows", joined([each for row in rows for each in (row, [""] * width)], separator)
    yield "a title", joined([["Côte de Lumière, day 2"], [], *rows], separator)
    yield "comments above", f"# exported: 2024-01-31, 07:15\n# by: hand\n{text}"
    yield "Excel's sep= line", "sep=;\n" + joined(rows, ";")


def of_table(rows):
    """For one header above its rows."""
    header, body = rows[0], rows[1:]
    parts = [match.groups() if (match := UNIT.fullmatch(name)) else (name, "") for name in header]
    signs = [UNIT_SIGNS.get(unit, unit) for _, unit in parts]
    yield "header in capitals", joined([[name.upper() for name in header], *body])
    yield "header in words", joined([[name.replace("_", " ").title() + " " for name in header], *body])
    yield "header as a comment", "# " + joined(rows)
    yield "a row of groups above", joined([["Values"] + [""] * (len(header) - 1), *rows])
    yield "forty lines of settings", joined([*([f"setting {n}", n] for n in range(40)), *rows])
    yield "columns reversed", joined([row[::-1] for row in rows])
    yield "an empty first column", joined([["", *row] for row in rows])
    yield "pandas' index", joined([[n - 1 if n else "", *row] for n, row in enumerate(rows)])
    yield "a column of notes", joined([[*header, "notes"], *([*row, 'wet; "slow", é'] for row in body)])
    yield "spaces around values", joined([[f" {cell} " for cell in row] for row in rows])
    yield "accents apart", unicodedata.normalize("NFD", joined(rows))
    yield "no-break spaces", joined(rows).replace(" ", "\xa0")
    yield "a Markdown table", joined([["", *row, ""] for row in [header, ["---"] * len(header), *body]], "|")
    yield "a last row of totals", joined([*rows, ["Total", *["12"] * (len(header) - 1)]])
    yield "padded with zero bytes", joined(rows) + "\0" * 512
    for name, form in DATES.items():
        dated = with_cells(rows, MOMENT, lambda cell, form=form: datetime.fromisoformat(cell).strftime(form))
        yield name, joined(dated), DAY_OR_MONTH if "first" in name else ""
    if any(signs):
        stems = [stem for stem, _ in parts]
        spelled = [
            f"{stem} ({UNIT_WORDS.get(u, sign)})" if u else stem
            for (stem, u), sign in zip(parts, signs, strict=True)
        ]
        named = [
            [f"{c} {s}" if NUMBER.fullmatch(c) else c for c, s in zip(row, signs, strict=True)]
            for row in body
        ]
        yield "a row of units", joined([header, signs, *body])
        yield "units only in their row", joined([stems, [sign and f"[{sign}]" for sign in signs], *body])
        yield "units spelled out", joined([spelled, *body])
        yield "units in the cells", joined([header, *named])
        if all(cell and " " not in cell for row in rows for cell in row):
            yield "spaces, as NumPy writes", "# " + joined(rows, " ")


def of_yaml(text):
    values = yaml.load(text, yaml.CSafeLoader)

    def dumped(**style):
        return yaml.dump(values, Dumper=yaml.CSafeDumper, allow_unicode=True, **{"sort_keys": False, **style})

    block = dumped()
    yield "a document marker", f"---\n{text}...\n"
    yield "comments", "# Côte de Lumière, 3° down\n" + block.replace("\n", "  # checked\n")
    yield "comments in Windows-1252", f"# Côte de Lumière, 3° down\n{text}".encode("cp1252")
    yield "block style", dumped(indent=4)
    yield "flow style", dumped(default_flow_style=True)
    yield "keys sorted", dumped(sort_keys=True)
    yield "keys in capitals", re.sub(r"(?m)^([ -]*[a-z][a-z_0-9]+):", lambda key: key[0].upper(), block)
    yield "keys with hyphens", re.sub(r"(?m)^([ -]*[a-z_0-9]+):", lambda key: key[0].replace("_", "-"), block)
    yield "no-break spaces", text.replace(" ", "\xa0")
    yield "JSON", json.dumps(values, separators=(",", ":"))
    yield "JSON with tabs", json.dumps(values, indent="\t")
    yield "True and False", re.sub(r"\b(true|false)\b", lambda word: word[0].title(), block)


def of_settings(text):
    """For YAML that people type."""
    yield from of_yaml(text)
    block = yaml.safe_dump(yaml.safe_load(text), sort_keys=False, allow_unicode=True)
    measure = r"(?m)(_(m|s|deg): )(-?\d+(?:\.\d+)?)$"
    yield "numbers in quotes", re.sub(measure, r'\1"\3"', block)
    yield "numbers with their unit", re.sub(measure, r"\1\3 \2", block)
    yield "decimal commas", re.sub(measure, lambda n: n[0].replace(".", ","), block), THOUSANDS
    yield "leading zeros", re.sub(r"(?m)(_(?:m|s|deg): )(\d+)$", r"\g<1>0\2", block)
    yield "exponents", re.sub(measure, r"\1\3e0", block)


def variations_of(sample):
    """Each one's name and bytes; and if it can have two readings, what a refusal must say."""
    changes = [of_any_text(sample.text)]
    if sample.kind in ("table", "export"):
        rows = list(csv.reader(io.StringIO(sample.text), delimiter=sample.separator, skipinitialspace=True))
        changes += [of_cells(rows, sample.separator), *([of_table(rows)] if sample.kind == "table" else [])]
    else:
        kinds = {"labels": of_labels, "yaml": of_yaml, "settings": of_settings, "log": lambda _: []}
        changes.append(kinds[sample.kind](sample.text))
    seen = {sample.text.encode()}
    for name, text, *ambiguity in (each for change in changes for each in change):
        data = text if isinstance(text, bytes) else text.encode()
        if data not in seen:
            seen.add(data)
            yield name, data, "".join(ambiguity)
