"""Drafting detection from a rear-facing bike camera."""
