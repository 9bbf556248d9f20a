"""Files and bags to tracks and logs."""
