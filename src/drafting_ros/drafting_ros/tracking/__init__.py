"""Carries every rider from frame to frame, and reads what else needs pixels."""
