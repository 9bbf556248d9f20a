"""Readers. `recognise.read_recording` picks one by a file's content."""
