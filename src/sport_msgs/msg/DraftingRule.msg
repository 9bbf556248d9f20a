string name
uint32 version
float64 zone_length_m
float64 zone_width_m
float64 allowed_s
float64 threshold  # 0 to 1
