# The markers in one picture, with its stamp. NaN: not seen.
std_msgs/Header header
float64 x1_px        # the centres of the two on the pedal
float64 y1_px
float64 x2_px
float64 y2_px
float64 streak_x_px  # from one end of their blur to the other, either way round
float64 streak_y_px
float64[] frame_px   # x, y of each marker on the bike's frame, always in one order
