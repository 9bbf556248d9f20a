"""A small detector of race bikes, from a team's own footage."""
