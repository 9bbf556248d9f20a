# One stroke and its flight, in the table's frame: x across, y along, z up. NaN was not seen.
# The header's stamp is the start of the flight, on the first camera's clock.
std_msgs/Header header
float64 duration_s
string hitter                  # A plays from negative y, B from positive y
bool serve
float64 impact_x_m
float64 impact_y_m
float64 impact_z_m
float64 speed_m_s              # at the start of the flight
float64 bounce_after_s         # from the start to the bounce on the opponent's half
float64 bounce_x_m
float64 bounce_y_m
float64 net_clearance_m        # between the top of the net and the underside of the ball
float64 topspin_rev_s          # backspin is negative
float64 topspin_sigma_rev_s
float64 sidespin_rev_s         # positive curves to the hitter's left
float64 sidespin_sigma_rev_s
