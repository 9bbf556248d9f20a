"""The leader's own motion: how the camera is turned, how fast it goes, and the line that it rode."""
