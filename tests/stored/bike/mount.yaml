format_version: 1
camera_height_m: 0.9092
camera_height_sigma_m: 0.037
tilt_deg: 2.95
tilt_sigma_deg: 0.31
offset_m: 1.35
errors: {}
