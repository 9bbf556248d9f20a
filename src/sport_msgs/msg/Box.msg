# An axis-aligned box. The origin is the picture's top left corner, and y points down.
float64 left_px
float64 top_px
float64 right_px
float64 bottom_px
