"""From a schedule and the odds of each game to the odds of the tournament."""
