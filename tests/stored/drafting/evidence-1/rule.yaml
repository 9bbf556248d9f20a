name: short
version: 1
zone_length_m: 10.0
zone_width_m: 3.0
allowed_s: 3.0
drop_back_s: null
offences:
- staying
threshold: 0.96
distance_margin_m: 0.0
time_margin_s: 0.0
minimum_speed_m_s: 4.0
exempt_times: []
exempt_places: []
