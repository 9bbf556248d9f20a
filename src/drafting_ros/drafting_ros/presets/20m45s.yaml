# Rules change every season: check these numbers against the event's own rule book.
name: 20m45s
version: 1
zone_length_m: 20
zone_width_m: 3
allowed_s: 45
offences: [staying]
threshold: 0.96
distance_margin_m: 0
time_margin_s: 0
minimum_speed_m_s: 4
