string name   # ends in the unit; see docs/rowing_features.md
float64 value
