# Rules change every season: check these numbers against the event's own rule book.
name: 12m25s
version: 1
zone_length_m: 12
zone_width_m: 3
allowed_s: 25
threshold: 0.5
