"""Topics that exist for people to look at."""

from collections.abc import Callable, Iterable

from sport_core.markers import TRANSFORMS, Transform, encode_transforms
from sport_core.ros.node import SportNode


class Display:
    """Costs nothing while nobody subscribes."""

    def __init__(self, node: SportNode, topic: str, type_name: str) -> None:
        self._publisher = node.publisher(topic, type_name, depth=2, latched=False)

    def watched(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def show(self, draw: Callable[[], bytes]) -> None:
        if self.watched():
            self._publisher.publish(draw())


def static_transforms(node: SportNode) -> Callable[[Iterable[Transform]], None]:
    """Returns a function that publishes all of the node's fixed transforms, in place of those before."""
    publisher = node.publisher("/tf_static", TRANSFORMS, depth=1)
    return lambda transforms: publisher.publish(encode_transforms(transforms))
