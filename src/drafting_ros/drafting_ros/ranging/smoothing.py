"""A constant-velocity Kalman filter on one coordinate."""

ACCELERATION_M2_S3 = 0.5
FIRST_SPEED_SIGMA_M_S = 4.0
NOISE_MEMORY_S = 0.1  # frames closer together than this repeat each other's error


class Smoother:
    def __init__(self, value_m: float, sigma_m: float) -> None:
        self.value_m, self.speed_m_s = value_m, 0.0
        self._vv, self._vs, self._ss = sigma_m**2, 0.0, FIRST_SPEED_SIGMA_M_S**2

    def update(self, elapsed_s: float, value_m: float, sigma_m: float) -> float:
        t, q = elapsed_s, ACCELERATION_M2_S3
        self.value_m += self.speed_m_s * t
        self._vv += t * (2 * self._vs + t * self._ss) + q * t**3 / 3
        self._vs += t * self._ss + q * t**2 / 2
        self._ss += q * t
        total = self._vv + sigma_m**2 * max(1.0, NOISE_MEMORY_S / t)
        value_gain, speed_gain = self._vv / total, self._vs / total
        surprise_m = value_m - self.value_m
        self.value_m += value_gain * surprise_m
        self.speed_m_s += speed_gain * surprise_m
        self._ss -= speed_gain * self._vs
        self._vs *= 1 - value_gain
        self._vv *= 1 - value_gain
        return self.value_m
