"""The method of Fernando and Pinidiyaarachchi: motion, the head, a Hough ball and a shape model."""
