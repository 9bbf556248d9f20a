# One packet of an ergometer or a power meter, stamped on arrival. NaN: the packet did not say.
std_msgs/Header header
string device                # pm5, ftms_rower, ftms_bike, cycling_power or cyclus2
float64 elapsed_s            # on the device's own clock
float64 distance_m
float64 speed_m_s
float64 power_w
float64 heart_rate_bpm
float64 energy_kcal
float64 resistance           # the maker's own scale

float64 strokes              # so far
float64 rate_spm
float64 drag_factor          # 1e-6 N m s^2
float64 drive_length_m
float64 drive_time_s
float64 recovery_time_s
float64 stroke_distance_m
float64 peak_force_n
float64 mean_force_n
float64 stroke_work_j
float64[] force_curve_n      # one whole drive, or empty

float64 cadence_rpm
float64 pedal_force_n        # the brake, as a force at the pedal
float64 development_m        # travelled in one turn of the crank
float64 right_share_percent  # of the power
