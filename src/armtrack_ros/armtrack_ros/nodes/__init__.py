"""Each module is an executable."""
