"""Rallies with known truth: played, seen through cameras, and filmed."""
