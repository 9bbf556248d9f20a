# How the camera is turned against the line of travel.
float64 tilt_deg   # positive downward
float64 yaw_deg    # positive when the line of travel is right of the picture's middle
float64 sigma_deg
