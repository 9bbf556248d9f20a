# Where the leader's tyres were, from the camera and in the road's axes.
float64 back_m
float64 right_m
float64 up_m
float64 sigma_deg  # of its direction
