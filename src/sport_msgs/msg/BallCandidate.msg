# Something small, bright and moving. Pixels count from the centre of the top left one.
float64 x_px
float64 y_px
