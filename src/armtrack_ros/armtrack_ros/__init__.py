"""Throwing-arm tracking: joints, release and elbow extension."""
