"""The default verdict's probability, against simulated riders whose truth is known."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from drafting_ros.montecarlo.riders import Field, called_by_default_s, called_by_the_paper_s
from drafting_ros.observations import CYCLIST, Gap, Gaps
from drafting_ros.rules import load_rule
from drafting_ros.verdict.case import Terms
from drafting_ros.verdict.judge import Judge
from sport_core.boxes import Box

RULE = load_rule("10m20s")


def verdicts(distances_m, rate_hz, own_m, scale_sigma=0.04):
    judge = Judge(Terms(RULE))
    for frame, (distance_m, sigma_m) in enumerate(np.broadcast(distances_m, own_m)):
        shared_m = scale_sigma * (distance_m - 1.4)
        errors_m = float(np.hypot(sigma_m, shared_m)), 0.1, float(shared_m)
        gap = Gap(1, CYCLIST, Box(0, 0, 1, 1), float(distance_m) - 1.4, 0, float(distance_m), *errors_m)
        yield judge.update(Gaps(round(frame / rate_hz * 1e9), frame, "", (gap,)))


def noise(random, count, rate_hz, sigma_m, memory_s):
    kept = np.exp(-1 / (rate_hz * memory_s))
    return lfilter([sigma_m * np.sqrt(1 - kept**2)], [1, -kept], random.normal(size=count + 500))[500:]


@pytest.mark.parametrize(
    ("period_s", "distance_m", "duration_s", "share"),
    [(1, 8, 30, 0.995), (1, 9, 30, 0.265), (1, 9.5, 30, 0.021), (2, 9, 30, 0.499)]
    + [(1, 10.5, 18_000, 0.024), (2, 10.5, 18_000, 0.203), (4, 10.5, 18_000, 0.76), (4, 11, 18_000, 0.27)],
)
def test_the_papers_verdict_gives_its_known_table(period_s, distance_m, duration_s, share):
    called = np.isfinite(called_by_the_paper_s(Field(1000, 10, distance_m, 5), RULE, period_s, duration_s))
    assert called.mean() == pytest.approx(share, abs=3 * np.sqrt(2 * share * (1 - share) / 1000))


def test_the_default_calls_sooner_and_wrongly_less_often():
    def share(count, distance_m, duration_s):
        return np.isfinite(
            called_by_default_s(Field(count, 10, distance_m, 5), RULE, 30, 0.04, duration_s)
        ).mean()

    assert share(3000, 8, 30) >= 0.995
    assert share(3000, 9, 30) >= 0.85
    assert share(3000, 10.5, 300) <= 0.005  # `drafting simulate` rides for five hours


def test_the_simulation_decides_as_the_judge_does():
    def field():
        return Field(40, 10, 9.2, 1)

    simulated_s = called_by_default_s(field(), RULE, 10, 0.04, 41)
    ranges_m = field().ranges_m(np.arange(40), np.arange(-1, 410) / 10)[:, 1:]
    judged_s = [
        next(
            (v.calls[0].decided_ns / 1e9 for v in verdicts(row + 1.4, 10, row**2 * 50**0.5 / 900) if v.calls),
            np.nan,
        )
        for row in ranges_m.astype(float)
    ]
    assert 10 < np.isfinite(simulated_s).sum() < 38
    assert np.isclose(simulated_s, judged_s, atol=0.6, equal_nan=True).mean() >= 0.9


@pytest.mark.parametrize(("sigma_m", "memory_s"), [(0.4, 0.01), (0.25, 0.5)])
def test_the_probability_is_calibrated(sigma_m, memory_s):
    random, claims, offences = np.random.default_rng(0), [], []
    for _ in range(500):
        wander_m = gaussian_filter1d(random.normal(size=400), 30)[100:307] * random.uniform(0, 3)
        true_m = random.uniform(8, 11.5) + wander_m
        read_m = (
            1.4 + (true_m - 1.4) * np.exp(random.normal(0, 0.04)) + noise(random, 207, 10, sigma_m, memory_s)
        )
        claims.append(list(verdicts(read_m, 10, sigma_m))[-1].verdicts[0].probability)
        offences.append(true_m[:205].max() < 10)
    claims, offences = np.array(claims), np.array(offences)
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1.01)):
        chosen = (low <= claims) & (claims < high)
        print(low, chosen.sum(), claims[chosen].mean(), offences[chosen].mean())
        spread = np.sqrt((claims * (1 - claims))[chosen].sum()) / chosen.sum()
        assert offences[chosen].mean() == pytest.approx(claims[chosen].mean(), abs=3 * spread)


@pytest.mark.parametrize("distance_m", [8.5, 9.4, 10.5])
def test_the_frame_rate_does_not_change_the_answer(distance_m):
    read_m = np.interp(np.arange(2400), (0, 300), (12, distance_m)) + noise(
        np.random.default_rng(2), 2400, 60, 0.2, 0.5
    )
    answers = []
    for rate_hz in (5, 15, 30, 60):
        results = list(verdicts(read_m[:: 60 // rate_hz], rate_hz, 0.2))
        decided_s = [call.decided_ns / 1e9 for result in results for call in result.calls]
        answers.append((decided_s, results[-1].verdicts[0].probability))
    for decided_s, probability in answers:
        assert decided_s == pytest.approx(answers[0][0], abs=0.6)
        assert probability == pytest.approx(answers[0][1], abs=0.03)
