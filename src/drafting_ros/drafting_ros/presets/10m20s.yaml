# Rules change every season: check these numbers against the event's own rule book.
name: 10m20s
version: 1
zone_length_m: 10
zone_width_m: 3
allowed_s: 20
threshold: 0.5
