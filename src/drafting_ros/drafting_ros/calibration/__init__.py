"""The lens from photos of a board, and the mount from a bike at measured marks."""
