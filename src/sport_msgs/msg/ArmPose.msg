# The athlete's arms in one picture, with its stamp. NaN: not seen.
std_msgs/Header header
ArmJoints left
ArmJoints right
float64 stature_px   # the athlete's height when upright
float64 ground_y_px  # the sole of the lower foot
float64 drift_x_px   # how far the background has moved since the first picture
float64 drift_y_px
string swinging      # left or right during a delivery or serve, else empty
bool swing_ends      # this is its last picture
bool outlined        # the swinging arm was fitted to its outline
float64 ball_x_px    # once it is clear of the hand
float64 ball_y_px
