"""Rowing and cycling ergometers and power meters: their packets, and the links to them."""
