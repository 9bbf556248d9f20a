string name
uint32 version
float64 zone_length_m
float64 zone_width_m
float64 allowed_s
float64 drop_back_s  # NaN where it is allowed_s
string[] offences    # staying, drop_back, backing_out
float64 threshold    # 0 to 1
float64 distance_margin_m
float64 time_margin_s
float64 minimum_speed_m_s
ExemptTime[] exempt_times
ExemptPlace[] exempt_places
