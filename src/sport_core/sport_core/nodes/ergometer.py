"""Publishes an ergometer or a power meter on ergometer."""

import time

from sport_core.ergometers.following import follow
from sport_core.ergometers.messages import ERGOMETER
from sport_core.ergometers.reading import ErgometerReading, Listener
from sport_core.ergometers.settings import ErgometerSettings
from sport_core.ros.node import SportNode, run

RELEASE_S = 10.0


class ErgometerNode(SportNode):
    NAME, LOSS = "ergometer", "there are no readings, and a brake that it set may still be on"

    def configure(self) -> None:
        self._device = self.settings(ErgometerSettings)
        self.health.waiting_for = self._device.device
        self._publish = self.outlet(ERGOMETER)
        self.work(self._follow)

    def _follow(self) -> None:
        clock = self.get_clock()
        listener = Listener(
            self._heard, self.health.problem, lambda: clock.now().nanoseconds, self.life.stopping
        )
        follow(self._device, listener)

    def _heard(self, reading: ErgometerReading) -> None:
        begun = time.monotonic()
        self._publish(reading)
        self.health.done(begun)

    def close(self) -> None:
        """A slow link may need longer to release the brake than other workers get to stop."""
        for thread in self._threads:
            thread.join(RELEASE_S)


def main() -> None:
    run(ErgometerNode)
