# One turn of the measured crank from its top, stamped at its end. NaN is unknown.
# A leg's angles count from the top of its own crank.
std_msgs/Header header
uint32 revolution
string side                      # of the measured crank: left, right, or empty if unknown
string fault                     # why there is no torque; else empty
float64 duration_s
float64 cadence_rpm
float64 power_w
float64 mean_torque_nm
float64 right_peak_nm
float64 right_peak_deg
float64 left_peak_nm
float64 left_peak_deg
float64 right_dead_spot_nm       # the least torque about the top of that crank
float64 right_dead_spot_deg
float64 left_dead_spot_nm
float64 left_dead_spot_deg
float64 asymmetry_percent        # right less left downstroke's work, over their mean
float64 peak_asymmetry_percent   # the same of the peaks
float64 smoothness_percent       # mean torque over the higher peak
float64[] torque_nm              # at even steps of the measured crank's angle; empty with a fault
float64[] sigma_nm
