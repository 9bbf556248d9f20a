"""``sportsense pedal``. The work is imported only once a verb runs, which keeps help quick."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pedal_ros.settings import (
    Bike,
    BrakeLogSettings,
    BrakeSettings,
    Gearing,
    MethodSettings,
    MocapSettings,
    PaperSettings,
    ReferenceSettings,
)
from sport_core.cli import Verbs, add_result_flags, tell
from sport_core.footage_settings import FootageSettings
from sport_core.settings import Settings, add_flags, from_flags

if TYPE_CHECKING:
    from pedal_ros.analysis import Sources
    from pedal_ros.pipeline import Setup

BIKE = "--flywheel-inertia 0.6576 --gear 50/13 --brake-torque 26.4"
ANALYZE_EXAMPLE = f"analyze ride.mp4 {BIKE} --out result"
SETUP: dict[str, type[Settings]] = {"bike": Bike, "method": MethodSettings, "paper": PaperSettings}
SOURCES: dict[str, type[Settings]] = {
    "brake": BrakeSettings,
    "brake_log": BrakeLogSettings,
    "footage": FootageSettings,
    "mocap": MocapSettings,
    "reference": ReferenceSettings,
}


def register(suite: argparse.ArgumentParser) -> None:
    verbs = Verbs(suite, "Pedal torque from a camera, motion capture or a crank IMU.", ANALYZE_EXAMPLE)
    analyze = verbs.add(_analyze, "measure the torque of a ride", ANALYZE_EXAMPLE)
    sweep = verbs.add(
        _sweep,
        "score the paper's 360 settings against measured torque",
        f"sweep ride.mp4 {BIKE} --reference srm.csv --out sweep",
    )
    for parser in (analyze, sweep):
        kinds = "a video, a C3D or TRC file, a bag, a table of markers or of a gyroscope"
        parser.add_argument(
            "input", type=Path, metavar="INPUT", help=kinds + ", or a FIT file" * (parser is analyze)
        )
        for title, kind in (SETUP | SOURCES).items():
            if parser is analyze or kind is not PaperSettings:
                add_flags(parser, title.replace("_", " "), kind)
        add_result_flags(parser)

    compare = verbs.add(_compare, "compare two analysed rides", "compare before after --out change")
    for name in ("first", "second"):
        compare.add_argument(name, type=Path, metavar=name.upper(), help="a folder that analyze wrote")
    add_result_flags(compare)

    inertia = verbs.add(
        _inertia,
        "the flywheel's inertia from coast-downs",
        "inertia light.csv heavy.csv --gear 50/13 --brake-torque 10 25",
    )
    inertia.add_argument(
        "inputs",
        type=Path,
        nargs="+",
        metavar="INPUT",
        help="time_s and flywheel_rpm or cadence_rpm, or a recording of a crank that turns along",
    )
    inertia.add_argument(
        "--brake-torque",
        type=float,
        nargs="+",
        default=[],
        metavar="NM",
        help="at the crank, for all files or for each",
    )
    add_flags(inertia, "bike", Gearing)
    add_flags(inertia, "footage", FootageSettings)
    add_result_flags(inertia, out_required=False)

    demo = verbs.add(_demo, "film a simulated ride, analyse it and compare with its truth", "demo --out demo")
    add_result_flags(demo, out_required=False)
    demo.set_defaults(out=Path("pedal_demo"))


def _settings(arguments: argparse.Namespace) -> "tuple[Setup, Sources]":
    setup: dict[str, Any] = {name: from_flags(kind, arguments) for name, kind in SETUP.items()}
    sources: dict[str, Any] = {name: from_flags(kind, arguments) for name, kind in SOURCES.items()}

    from pedal_ros.analysis import Sources
    from pedal_ros.pipeline import Setup

    return Setup(**setup), Sources(**sources)


def _analyze(arguments: argparse.Namespace) -> None:
    if arguments.input.suffix.lower() == ".fit":
        from pedal_ros.power_analysis import analyze_power

        tell(analyze_power(arguments.input, arguments.out), arguments, _figures)
        return
    settings = _settings(arguments)

    from pedal_ros.analysis import analyze

    tell(analyze(arguments.input, arguments.out, *settings), arguments, _figures)


def _sweep(arguments: argparse.Namespace) -> None:
    settings = _settings(arguments)

    from pedal_ros.sweeping import sweep_file

    def lines(summary: Mapping[str, Any]) -> list[str]:
        best = ", ".join(f"{name} {value}" for name, value in summary["best"].items() if value is not None)
        return [f"the paper's best: {best}", *_figures(summary)]

    tell(sweep_file(arguments.input, arguments.out, *settings), arguments, lines)


def _compare(arguments: argparse.Namespace) -> None:
    from pedal_ros.comparison import compare

    def lines(summary: Mapping[str, Any]) -> list[str]:
        row = "{figure:24}{first:9.1f}{second:9.1f}{change:+9.1f}"
        return [
            row.format(**each) + "  beyond two sigma" * bool(each["clear"]) for each in summary["changes"]
        ]

    tell(compare(arguments.first, arguments.second, arguments.out), arguments, lines)


def _inertia(arguments: argparse.Namespace) -> None:
    gearing, footage = from_flags(Gearing, arguments), from_flags(FootageSettings, arguments)

    from pedal_ros.coasting import measure_inertia

    summary = measure_inertia(arguments.inputs, arguments.brake_torque, gearing, arguments.out, footage)
    line = "flywheel: {flywheel_inertia_kg_m2:.4f} kg m2, sigma {sigma_kg_m2:.4f}; coast-downs: {coast_downs}"
    tell(summary, arguments, lambda values: [line.format(**values)])


def _demo(arguments: argparse.Namespace) -> None:
    from pedal_ros.demo import RIDER, run_demo

    planted = f"simulated, with an asymmetry of {RIDER.asymmetry_percent:+.0f}%"
    tell(run_demo(arguments.out), arguments, lambda summary: [planted, *_figures(summary)])


def _figures(summary: Mapping[str, Any]) -> Iterator[str]:
    forms = {
        "cadence_rpm": "cadence {:.1f} rpm",
        "power_w": "power {:.0f} W",
        "right_peak_nm": "right peak {:.1f} N m",
        "left_peak_nm": "left peak {:.1f} N m",
        "asymmetry_percent": "asymmetry, right less left, {:+.1f}%",
        "right_share_percent": "the right leg's share {:.1f}%",
    }
    for name, form in forms.items():
        if summary.get(name) is not None:
            sigma = summary.get("sigmas", {}).get(name)
            yield form.format(summary[name]) + (f" (±{2 * sigma:.1f})" if sigma else "")
    if (summary.get("reference") or {}).get("snr_db") is not None:
        yield "SNR {snr_db:.1f} dB; a constant torque scores {constant_torque_snr_db:.1f} dB".format(
            **summary["reference"]
        )
