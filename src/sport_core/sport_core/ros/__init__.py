"""What the nodes share. Only the modules here and in ``nodes`` import rclpy."""
