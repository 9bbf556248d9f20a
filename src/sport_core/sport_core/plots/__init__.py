"""The reports' plots.

The browser lays them out: marks stretch with the page while text keeps its size, so one plot reads on a
phone, a desk and paper. Nothing is measured or rasterised here, and long series are thinned.
"""

from sport_core.plots.axis import Axis
from sport_core.plots.palette import ALERT, EXEMPT, GRID_LINE, INK, SERIES, TEXT, UNKNOWN, colours
from sport_core.plots.plot import Figure, Plot

__all__ = [
    "ALERT",
    "EXEMPT",
    "GRID_LINE",
    "INK",
    "SERIES",
    "TEXT",
    "UNKNOWN",
    "Axis",
    "Figure",
    "Plot",
    "colours",
]
