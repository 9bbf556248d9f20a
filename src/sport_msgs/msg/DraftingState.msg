# For a lamp or a buzzer: the gravest state of any cyclist behind this bike.
std_msgs/Header header
string state        # clear, exempt, unknown, near, in_zone or called
uint32 rider        # 0 for nobody
float64 distance_m  # NaN for nobody
float64 left_s      # of the time allowed; NaN outside the zone
