"""Pedal torque from a camera, motion capture or a crank IMU."""
