# Rules change every season: check these numbers against the event's own rule book.
name: 12m25s-all
version: 1
zone_length_m: 12
zone_width_m: 3
allowed_s: 25
offences: [staying, drop_back, backing_out]
threshold: 0.96
distance_margin_m: 0
time_margin_s: 0
minimum_speed_m_s: 4
