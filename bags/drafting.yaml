seed: 12
duration_s: 23
rate_hz: 2
width_px: 640
height_px: 360
hfov_deg: 60
actors:
  - path: [[0, 7.5, 0.5]]
  - path: [[0, 13, -1.3]]
