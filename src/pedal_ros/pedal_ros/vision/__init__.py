"""Finding the markers in pictures: a search of the whole picture once, and then a small window."""
