"""The table, the ball and the air, in the table's frame: x across, y along, z up from the surface."""

import numpy as np

LENGTH_M, WIDTH_M, HEIGHT_M = 2.74, 1.525, 0.76
LINE_M = 0.02
NET_HEIGHT_M, NET_WIDTH_M = 0.1525, 1.83
BALL_RADIUS_M = 0.02
CORNERS_M = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (WIDTH_M / 2, LENGTH_M / 2, 0)

GRAVITY_M_S2 = 9.81
DRAG_PER_M = 0.125
"""Deceleration over speed squared, for a drag coefficient of 0.45."""
MAGNUS = 0.005
"""Acceleration over the cross product of spin and velocity."""
FASTEST_M_S = 40.0
