"""Each feature, defined once: its name, unit, meaning and formula."""
