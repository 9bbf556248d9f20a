"""Gaps from a LiDAR, and the camera put to the test against them."""
