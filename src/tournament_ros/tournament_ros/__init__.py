"""Exact odds for any tournament format."""
