image_width: 640
image_height: 360
camera_name: camera
camera_matrix:
  rows: 3
  cols: 3
  data: [554.2562584220408, 0.0, 319.5, 0.0, 554.2562584220408, 179.5, 0.0, 0.0, 1.0]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 4
  data: [-0.08, 0.01, 0.0, 0.0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
projection_matrix:
  rows: 3
  cols: 4
  data: [554.2562584220408, 0.0, 319.5, 0.0, 0.0, 554.2562584220408, 179.5, 0.0, 0.0,
    0.0, 1.0, 0.0]
