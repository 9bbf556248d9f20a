"""Properties of the text parsers. THOROUGH=100 draws a hundred times as many examples."""

import math
import os
import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
import yaml
from benchmarks.variations.changes import joined
from benchmarks.variations.samples import ERG, LENS, MOUNT, RULE, made_samples, real_samples
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from drafting_ros.distance_table import read_distances
from drafting_ros.rules import load_rule
from drafting_ros.training.labels import read_boxes
from rowing_ros.files.recognise import read_recording
from sport_core.camera import camera_yaml, load_camera
from sport_core.errors import InputError
from sport_core.notation import AmbiguousError, Notation
from sport_core.settings import read_yaml
from sport_core.tables import Table
from sport_core.text import read_text
from sport_core.yaml_files import read_guarded
from tournament_ros.reading.teams import read_teams

THOROUGH = int(os.environ.get("THOROUGH", "1"))
SAMPLES = made_samples() + (list(real_samples()) if THOROUGH > 1 else [])
NASTY = [
    *"\"'#,;\t|\n\r\0 -:%[]{}&*!?\ufeff²٣",
    *[
        "",
        "0",
        "-1",
        "0.5",
        "99",
        "1e12",
        "-1e12",
        "1e308",
        "1e999",
        "1e-320",
        "9" * 400,
        "nan",
        "inf",
        "true",
    ],
    *["1,234", "1.234.567", "1:2:3", "9999-99-99 1:00:00", "7:15+99:00", "=====", "Total", "s", "null", "~"],
    *["[]", "{}", "[[1]]", "&a [*a]", "<<: 1", "? [1]", '"\\ud800"', "0x1", "1._", "[{'seatIndex': 1e999}]"],
]
EDITS = st.lists(
    st.tuples(
        st.sampled_from(
            ["value", "value", "value", "everywhere", "column", "insert", "drop", "repeat", "cut"]
        ),
        st.integers(0, 9999),
        st.sampled_from(NASTY) | st.text(max_size=3),
    ),
    min_size=1,
    max_size=4,
)
CELLS = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=6).map("x{}".format)

pytestmark = pytest.mark.filterwarnings("error")  # a warning would be a second line for the user


def seeded(examples):
    quiet = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    return settings(max_examples=examples * THOROUGH, derandomize=True, **quiet)


@pytest.fixture
def file(tmp_path):
    def write(data, name="file"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return write


def damaged(text, edits):
    for kind, where, word in edits:
        lines, parts = text.split("\n"), re.split(r"([\w.+-]+)", text)
        line, part = where % len(lines), (2 * where + 1) % max(len(parts) - 1, 1)
        if kind == "value":
            text = "".join([*parts[:part], word, *parts[part + 1 :]])
        elif kind == "everywhere":
            text = "".join(word if each == parts[part] else each for each in parts)
        elif kind == "column":
            rows = (re.split("([,;\t])", each) for each in lines[1 + where % 3 :])
            place = 2 * (where % 7)
            changed = ("".join([*row[:place], word, *row[place + 1 :]]) for row in rows if any(row))
            text = "\n".join([*lines[: 1 + where % 3], *changed])
        elif kind == "insert":
            text = "".join([*parts[:part], word, *parts[part:]])
        elif kind == "cut":
            text = "".join(parts[:part])
        else:
            text = "\n".join(lines[:line] + [lines[line]] * 2 * (kind == "repeat") + lines[line + 1 :])
    return text


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file_name)
@seeded(10)
@given(edits=EDITS, noise=st.just(b"") | st.just(b"") | st.binary(max_size=4))
def test_a_damaged_file_gives_a_result_or_one_line_that_names_it(sample, file, edits, noise):
    path, refusal = file(damaged(sample.text, edits).encode() + noise, sample.file_name), None
    try:
        sample.read(path)
    except InputError as error:
        refusal = str(error)
    assert refusal is None or (sample.file_name in refusal and "\n" not in refusal and len(refusal) < 600)


@seeded(60)
@given(
    st.decimals(-(10**9), 10**9, places=4).map(Decimal.normalize),
    st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("'", ".")]),
    st.sampled_from(["", " m", "m"]),
)
def test_a_number_is_read_as_written_or_refused_but_never_misread(value, marks, unit):
    cell = f"{value:,f}".translate({ord(","): marks[0], ord("."): marks[1]}) + unit
    if marks[0] in (",", ".") and abs(value) >= 1000 and value % 1 == 0:
        with pytest.raises(AmbiguousError):
            Notation(marks[1]).number(cell, "m")
    else:
        assert Notation(marks[1]).number(cell, "m") == float(value)


@seeded(100)
@given(st.text("0123456789.,:-+/ 'etzapm", max_size=24) | st.text(max_size=8), st.sampled_from(".,"))
def test_any_cell_is_a_number_or_has_a_cause(cell, mark):
    try:
        outcome = Notation(mark).number(cell, "s")
    except ValueError as error:
        outcome = str(error)
    assert (
        re.match("is not|is too|may|does not", outcome)
        if isinstance(outcome, str)
        else not math.isinf(outcome)
    )


@seeded(40)
@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2090, 1, 1)),
    st.integers(-12, 14),
    st.sampled_from(
        ["%Y-%m-%dT%H", "%Y/%m/%d %H", "%d.%m.%Y %H", "%d %b %Y %H", "%d/%m/%Y %H", "%m/%d/%Y %H"]
    ),
)
def test_a_moment_is_read_as_written_unless_day_and_month_could_change_places(moment, zone_h, form):
    moment = moment.replace(tzinfo=timezone(timedelta(hours=zone_h)))
    cell = moment.strftime(form + ":%M:%S.%f%z")
    if "/%Y" in form and moment.month != moment.day <= 12:
        with pytest.raises(AmbiguousError):
            Notation().number(cell, "s")
    else:
        assert Notation().number(cell, "s") == pytest.approx(moment.timestamp(), abs=1e-5, rel=0)


@seeded(40)
@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_is_never_taken_for_another_encoding(file, text, encoding):
    assert read_text(file(f"a{text}".encode(encoding))) == f"a{text}"


@seeded(30)
@given(
    st.lists(st.tuples(CELLS, st.floats(-1e99, 1e99)), max_size=5),
    st.sampled_from(",;\t|"),
)
def test_a_table_gives_back_what_was_written(file, rows, separator):
    table = Table(file(joined([["name", "x_m"], ["first", 0.5], *rows], separator)), ["name", "x_m"])
    assert [(name, table.number(cell)) for name, cell in table] == [("first", 0.5), *rows]


@seeded(30)
@given(
    st.recursive(
        st.none() | st.integers(-(10**15), 10**15) | st.floats(allow_nan=False) | CELLS,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(CELLS, inner, max_size=3),
        max_leaves=6,
    ),
    st.booleans(),
)
def test_yaml_gives_back_what_was_written(file, value, flow):
    assert read_guarded(file(yaml.safe_dump([value], default_flow_style=flow))) == [value]


@pytest.mark.parametrize(
    "sample", [s for s in SAMPLES if s.kind in ("yaml", "settings")], ids=lambda s: s.file_name
)
def test_no_yaml_file_runs_code(sample, file, tmp_path):
    with pytest.raises(InputError, match="YAML tags are not taken"):
        sample.read(file(f"name: !!python/object/apply:os.mkdir ['{tmp_path}/ran']\n"))
    assert not (tmp_path / "ran").exists()


def rows_of(path):
    return list(Table(path, ["time_s", "x_m"]).numbers())


def rule_of(path):
    return load_rule(str(path))


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (rows_of, "time_s,x_m\nms,m\n1,2\n", "line 2: 'ms' under time_s is not a number, nor its unit"),
        (rows_of, "time_s,x_m\n1,2 cm\n", "line 2: '2 cm' is not a number in m"),
        (rows_of, 'time_s,x_m\n0.5,"1,036"\n', "line 2: '1,036' may hold thousands or decimals"),
        (rows_of, "time_s;x_m\n0,5;1.036\n", "line 2: '1.036' may hold thousands or decimals"),
        (rows_of, "time_s;x_m\n0,5;60.403.653\n", "line 2: '60.403.653' may hold thousands or decimals"),
        (rows_of, 'time_s,x_m,notes\n1,2,"wet\n2,3,\n', "line 2: a quotation mark is not closed"),
        (rows_of, 'time_s,x_m,notes\n1,2,"\n2,3,\n3,4,"\n', "line 2: a quotation mark is not closed"),
        (rows_of, "\n" * 500 + "time_s,x_m\n", "in its first 500 lines"),
        (rows_of, "time_s,x_m" + ",y" * 2000, "the limit is 2,000 columns"),
        (rows_of, "time_s,x_m\n1," + "2" * 200_000, "line 2: a cell of over 100,000 characters"),
        (rows_of, "x" * 1_000_001, "a line of more than 1,000,000 characters"),
        (rows_of, "time_s,x_m\n1,1e308", "line 2: '1e308' is too large"),
        (read_recording, ERG + "1,3,9,150,20\n2,1e12,20,150,20", "its times span more than 30 days"),
        (read_recording, ERG + "1\n" * 200_001, "more than 200,000 rows"),
        (read_recording, "time_s,seat17_angle_deg\n0,1\n1,2", "to at most 16"),
        (read_recording, "time_s,angle_deg" + ",x" * 1998 + "\n1" * 50_001, "more than 100,000,000"),
        (
            read_teams,
            "winner,loser\n" + "".join(f"a{n},b{n}\n" for n in range(1001)),
            "more than 2,000 teams",
        ),
        (rows_of, b"\x81\x8d\xff", "not text"),
        (read_distances, "time_s,rider,distance_m,sigma_m,lateral (cm)\n0,1,8,1,300", "as lateral_m"),
        (read_yaml, "a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(20)), "10 deep"),
        (read_yaml, f"a: &a {'x' * 10**5}\nb: [{'*a,' * 300}]", "more than 200,000 values"),
        (read_yaml, MOUNT + "Tilt (deg): 3\n", "'tilt_deg' is listed twice"),
        (rule_of, RULE.replace("25", "yes"), "allowed_s: Input should be a valid number"),
        (load_camera, camera_yaml(LENS).replace("_coefficients", "_coeffs"), "the key distortion_coeffs"),
        (
            load_camera,
            "image_width: 9\nimage_height: 9\ncamera_matrix: [[5,0,0],[0,5,0],[4,4,1]]",
            "transposed",
        ),
    ],
    ids=lambda value: ascii(value)[-30:] if isinstance(value, str | bytes) else "",
)
def test_what_would_be_misread_or_is_past_a_limit_is_refused(file, read, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(file(text))


def test_joined_files_line_breaks_in_cells_and_clock_times_are_read(file):
    text = 'time_s,x_m,notes\n0:59.5,"1,234.5","wet\nand cold"\ntime_s,x_m,notes\n1:01:00,2,\n'
    assert rows_of(file(text)) == [[59.5, 1234.5], [3660, 2]]


def test_a_log_whose_distances_are_negative_is_read(file):
    assert read_recording(file(ERG + "1,3,-1,150,20\n2,6,-1,150,20")).totals["strokes"] == 2


def test_an_outline_is_labelled_by_its_box(file):
    size = 100, 200
    assert read_boxes(file("0 0.25 0.5 0.75 0.5 0.5 1"), size) == read_boxes(file("0 0.5 0.75 0.5 0.5"), size)
