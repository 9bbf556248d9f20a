"""The files that users bring: formats, teams and results."""
