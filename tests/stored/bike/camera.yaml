image_width: 960
image_height: 540
camera_name: camera
camera_matrix:
  rows: 3
  cols: 3
  data: [476.2541268576221, 0.0, 479.4711278058863, 0.0, 476.2473946454399, 269.5038875321051,
    0.0, 0.0, 1.0]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.0003200076725300548, 0.0012744688670918772, -5.193893455539377e-06, -3.650349703550315e-05,
    -0.0011602778259383255]
rectification_matrix:
  rows: 3
  cols: 3
  data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
projection_matrix:
  rows: 3
  cols: 4
  data: [476.2541268576221, 0.0, 479.4711278058863, 0.0, 0.0, 476.2473946454399, 269.5038875321051,
    0.0, 0.0, 0.0, 1.0, 0.0]
focal_sigma: 0.01297
