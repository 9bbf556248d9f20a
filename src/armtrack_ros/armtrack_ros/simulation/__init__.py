"""Rendered actions whose joints are known exactly."""
