"""What the suites share: cameras, recordings, bags, models, results and node plumbing."""

__version__ = "0.1.0"
