# One delivery or serve, stamped with the first picture after the release. NaN: unknown.
std_msgs/Header header
string arm                      # left or right
int8 forward                    # 1: thrown to the right of the picture; -1: to the left
bool ball_seen                  # else the release is inferred from the arm
float64 rate_hz                 # of the pictures
float64 lead_s                  # from the upper arm's passing the horizontal to the stamp
float64 horizontal_flexion_deg  # of the elbow; 0 is straight
float64 release_flexion_deg
float64 extension_deg           # the most that the elbow straightened between those two events
float64 extension_low_deg       # an interval with noise, foreshortening and frame rate in it
float64 extension_high_deg
string screening                # below limit, above limit or cannot tell; never a ruling
float64 off_side_deg            # how far the view seems to be from side-on
float64 elbow_speed_deg_s       # the fastest straightening
float64 arm_speed_deg_s         # of the upper arm, at release
float64 wrist_speed_px_s
float64 wrist_speed_m_s
float64 release_height_px       # of the wrist above the ground
float64 release_height_m
float64 release_angle_deg       # of the ball's path above the horizontal
