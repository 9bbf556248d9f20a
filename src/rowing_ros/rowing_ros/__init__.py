"""Rowing technique from oarlock, IMU and ergometer data."""
