"""Outings that never happened, with known rowers, a known law of speed and a boat sensor on its own clock.

The oars follow planted angles and forces. The boat's surge follows from the blades and the crew's slide.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from rowing_ros.columns import ACCEL, GYRO, PLACE
from rowing_ros.recording import KGF_N, PORT, STARBOARD, Floats, Motion, Oar, Recording, Rig, Track
from rowing_ros.signals import STEP_S, integral, per_second, smoothed
from sport_core.sensors import EARTH_RADIUS_M

SPEED_PER_WATT, SPEED_PER_ROLL_DEG = 0.008, -0.25
"""The law of speed: it rises with the crew's mean power now, and falls with the roll of 50 m before."""
ROLL_LAG_STROKES = 6
ADAPTATION = 0.2
"""How far a rower moves towards the crew's mean style, unless they have a share of their own."""


@dataclass(frozen=True)
class Rower:
    name: str
    catch_deg: float = -64.0
    finish_slip_deg: float = 14.0
    force_n: float = 520.0
    adaptation: float = ADAPTATION


CAMP = (
    Rower("A", -66.0, 10.0, adaptation=0.0),
    Rower("B", -65.0, 14.5),
    Rower("C", -59.5, 11.0),
    Rower("D", -60.0, 20.0, adaptation=0.5),
)
DOUBLES = tuple((a, b) if n % 2 else (b, a) for n, (a, b) in enumerate(combinations(CAMP, 2)))


@dataclass(frozen=True)
class Simulated:
    recording: Recording
    truth: pd.DataFrame
    """A row for each stroke and oar."""


def _wander(random: np.random.Generator, size: int, memory: float = 0.9) -> Floats:
    """Of deviation 1."""
    return np.asarray(lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=size + 50))[50:])


def row(
    crew: Sequence[Rower],
    strokes: int,
    seed: int,
    sculling: bool = True,
    rate_spm: float = 33.0,
    rests_after: Sequence[int] = (),
) -> Simulated:
    """The crew is listed from the bow. The sensor lies at a random angle, on the oars' clock."""
    random, rig = np.random.default_rng(seed), Rig.usual(sculling)
    cycle_s = 60 / (rate_spm + 1.5 * _wander(random, strokes, 0.95)) + random.normal(0, 0.015, strokes)
    drive_s = 0.55 + 0.17 * cycle_s
    rest_s = 20.0 * np.isin(np.arange(strokes), rests_after)
    catch_s = 3 + np.cumsum(cycle_s + rest_s) - cycle_s[0]
    time_s = np.arange(0, catch_s[-1] + 4, STEP_S)
    effort = 1 + 0.07 * _wander(random, strokes, 0.95)
    oars, truths, slides = [], [], []
    for seat, rower in enumerate(crew, 1):
        catch_deg, slip_deg = (
            getattr(rower, trait)
            + rower.adaptation * (np.mean([getattr(r, trait) for r in crew]) - getattr(rower, trait))
            for trait in ("catch_deg", "finish_slip_deg")
        )
        plan = pd.DataFrame(
            {
                "stroke": np.arange(1, strokes + 1),
                "seat": seat,
                "time_s": catch_s + random.normal(0, 0.01, strokes),
                "drive_s": drive_s + random.normal(0, 0.015, strokes),
                "recovery_s": cycle_s - drive_s,
                "catch_deg": catch_deg + 12 * (not sculling) + 0.9 * _wander(random, strokes, 0.6),
                "finish_deg": 42 - 9 * (not sculling) + 1.5 * _wander(random, strokes, 0.8),
                "catch_slip_deg": 9 + 1.2 * _wander(random, strokes, 0.8),
                "finish_slip_deg": slip_deg + 0.9 * _wander(random, strokes, 0.6),
                "peak_deg": -14 + 3 * _wander(random, strokes, 0.8),
                "peak_n": rower.force_n
                * (1 if sculling else 2)
                * effort
                * (1 + 0.05 * _wander(random, strokes)),
            }
        )
        angle_deg, force_n, phase, work_j = _pull(plan, rig, time_s)
        slides.append(phase)
        for side in (PORT, STARBOARD) if sculling else [(PORT, STARBOARD)[(len(crew) - seat) % 2]]:
            noise = random.normal(0, [[0.05], [3.0]], (2, len(time_s)))
            oars.append(Oar(seat, side, time_s, angle_deg + noise[0], force_n + noise[1]))
        truths.append(plan.assign(power_w=work_j * (1 + sculling) / cycle_s))
    truth = pd.concat(truths, ignore_index=True)

    roll_deg = np.exp(0.3 * _wander(random, strokes, 0.93))
    power_w = truth.groupby("stroke")["power_w"].mean().to_numpy()
    earlier_deg = roll_deg[(np.arange(strokes) - ROLL_LAG_STROKES).clip(0)]
    stroke_m_s = 4.75 + SPEED_PER_WATT * (power_w - 300) + SPEED_PER_ROLL_DEG * 2 * (earlier_deg - 1)
    mean_m_s = np.interp(time_s, catch_s, stroke_m_s + 0.02 * _wander(random, strokes))
    motion, track = _boat(
        random, oars, np.mean(slides, axis=0), mean_m_s, np.interp(time_s, catch_s, roll_deg)
    )
    return Simulated(
        Recording(Path("simulated"), "simulated", len(time_s), tuple(oars), rig, motion, (track,)), truth
    )


def _pull(plan: pd.DataFrame, rig: Rig, time_s: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Angle, gate force, the way along the arc from 0 to 1, and each stroke's work."""
    count = np.arange(len(plan))
    finished_s = (plan["time_s"] + plan["drive_s"]).shift(fill_value=1) + 1e-3
    begin_s = finished_s.mask(plan["time_s"].diff() > 6, plan["time_s"] - plan["recovery_s"])
    knots_s = np.column_stack([begin_s, plan["time_s"], plan["time_s"] + plan["drive_s"]]).ravel()
    turns = np.interp(time_s, knots_s, np.column_stack([count - 0.5, count, count + 0.5]).ravel())
    way = (1 - np.cos(2 * np.pi * turns)) / 2
    catch_deg = plan["catch_deg"].to_numpy()[np.round(turns).astype(int).clip(0, len(plan) - 1)]
    finish_deg = plan["finish_deg"].to_numpy()[np.floor(turns).astype(int).clip(0)]

    def force_at(stroke: Floats, shares: Floats) -> Floats:
        """Two quarter waves, bent so as to pass through both thresholds at the planted slips."""
        arc_deg = plan["finish_deg"] - plan["catch_deg"]
        entry, exit_ = (
            np.arcsin(np.sqrt(force_n / plan["peak_n"]))
            for force_n in (rig.catch_force_n, rig.finish_force_n)
        )
        along = [
            0 * count,
            plan["catch_slip_deg"] / arc_deg,
            (plan["peak_deg"] - plan["catch_deg"]) / arc_deg,
        ]
        along += [1 - plan["finish_slip_deg"] / arc_deg, 0 * count + 1]
        waves = np.column_stack([0 * count, entry, 0 * count + np.pi / 2, np.pi - exit_, 0 * count + np.pi])
        wave = np.interp(
            2 * stroke + shares, (np.column_stack(along) + 2 * count[:, None]).ravel(), waves.ravel()
        )
        return np.asarray(plan["peak_n"].to_numpy()[stroke.astype(int)] * np.sin(wave) ** 2)

    force_n = np.where((np.mod(turns, 1) < 0.5) & (turns >= 0), force_at(np.floor(turns).clip(0), way), 0)
    shares = np.linspace(0.005, 0.995, 100)
    arc_rad = np.radians(plan["finish_deg"] - plan["catch_deg"]).to_numpy()
    angles_rad = np.radians(plan["catch_deg"].to_numpy())[:, None] + arc_rad[:, None] * shares
    pull_n = (force_at(count[:, None] + 0 * shares, shares) * np.cos(angles_rad)).mean(
        axis=1
    ) * rig.handle_share
    return catch_deg + way * (finish_deg - catch_deg), force_n, way, pull_n * arc_rad * rig.inboard_m


def _boat(
    random: np.random.Generator, oars: Sequence[Oar], way: Floats, mean_m_s: Floats, roll_deg: Floats
) -> tuple[Motion, Track]:
    time_s, size = oars[0].time_s, len(way)
    push_m_s2 = np.sum([oar.force_n for oar in oars], axis=0) * 0.3 / (95 * len({oar.seat for oar in oars}))
    slide_m = smoothed(0.55 * (1 - (1 - way) ** 2), 0.04)  # the legs go first
    surge_m_s2 = push_m_s2 - smoothed(push_m_s2, 2.0) - 0.75 * per_second(per_second(slide_m))
    swing_m_s = integral(surge_m_s2)
    under_way = smoothed((np.abs(per_second(way)) > 0.02).astype(float), 1.0).clip(0, 0.9) / 0.9
    speed_m_s = (mean_m_s * under_way + swing_m_s - smoothed(swing_m_s, 1.5)).clip(0)

    def tremor(deviation: float) -> Floats:
        noise = smoothed(random.normal(size=size), 0.15)
        return np.asarray(deviation * noise / noise.std())

    attitude_rad = np.radians(
        np.column_stack([roll_deg * (2 * way - 1) + tremor(0.05), 0.4 * way + tremor(0.03), tremor(0.15)])
    )
    accel = np.column_stack([surge_m_s2, KGF_N * attitude_rad[:, 0] + tremor(0.2), KGF_N + tremor(0.15)])
    mount = Rotation.from_quat(random.normal(size=4))
    motion = Motion(
        time_s,
        mount.apply(accel) + random.normal(0, 0.05, (size, 3)),
        mount.apply(per_second(attitude_rad)) + random.normal(0.002, 0.001, (size, 3)),
    )
    fixes = slice(None, None, 10)
    north_deg = np.degrees(integral(speed_m_s)[fixes] / EARTH_RADIUS_M)
    heard_m_s = speed_m_s[fixes] + random.normal(0, 0.03, len(north_deg))
    return motion, Track(
        time_s[fixes], False, heard_m_s, place_deg=np.column_stack([47 + north_deg, 8 + 0 * north_deg])
    )


def camp(seed: int, strokes: int = 240) -> dict[str, Simulated]:
    """Four rowers race in all six doubles. An outing's name is its crew, bow first."""
    return {"".join(r.name for r in crew): row(crew, strokes, 6 * seed + n) for n, crew in enumerate(DOUBLES)}


def on_another_clock(recording: Recording, offset_s: float, clock_rate: float) -> Recording:
    """The boat's sensors alone, such that the oars' time = `clock_rate` * theirs + `offset_s`."""
    assert recording.motion is not None
    motion = replace(recording.motion, time_s=(recording.motion.time_s - offset_s) / clock_rate)
    tracks = tuple(
        replace(track, time_s=(track.time_s - offset_s) / clock_rate) for track in recording.tracks
    )
    return replace(recording, oars=(), motion=motion, tracks=tracks)


def write_plain(folder: Path, crew: Recording, boat: Recording) -> None:
    """As three loggers would: oars.csv, imu.csv and gps.csv."""
    motion, (track,) = boat.motion, boat.tracks
    assert motion is not None
    assert motion.turn_rad_s is not None
    assert track.place_deg is not None
    oars = {"time_s": crew.oars[0].time_s}
    for oar in crew.oars:
        oars |= {f"seat{oar.seat}_{oar.side}_{name}": getattr(oar, name) for name in ("angle_deg", "force_n")}
    imu = {"time_s": motion.time_s} | dict(
        zip(ACCEL + GYRO, [*motion.accel_m_s2.T, *motion.turn_rad_s.T], strict=True)
    )
    gps = {"time_s": track.time_s, "speed_m_s": track.speed_m_s} | dict(
        zip(PLACE, track.place_deg.T, strict=True)
    )
    folder.mkdir(parents=True)
    for name, columns, decimals in (("oars", oars, 2), ("imu", imu, 4), ("gps", gps, 7)):
        pd.DataFrame(columns).round(decimals).to_csv(folder / f"{name}.csv", index=False)
