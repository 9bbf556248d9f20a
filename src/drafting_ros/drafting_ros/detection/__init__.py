"""Finds riders by searching a few well-placed crops."""
