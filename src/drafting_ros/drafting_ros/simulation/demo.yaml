# One rider closes to 8 m and sits there, one holds 13 m, and one passes within the time allowed.
seed: 2027
duration_s: 32
actors:
  - path: [[0, 15, 0.2], [5, 8, 0.1]]
  - path: [[0, 13, -1.3]]
  - path: [[0, 24, 2.2], [12, 10, 1.2], [24, 0, 1.3], [32, -6, 1.0]]
  - kind: spectator
    path: [[6, 0, -4.8], [32, 260, -4.8]]
