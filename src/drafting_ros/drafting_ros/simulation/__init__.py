"""Rendered rides whose truth is known exactly."""
