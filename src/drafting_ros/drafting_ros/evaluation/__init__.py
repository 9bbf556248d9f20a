"""Scores the pipeline against rides whose truth is known."""
