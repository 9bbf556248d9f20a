"""Rides with known torque, and what a camera, a motion capture system or an IMU would make of them."""
