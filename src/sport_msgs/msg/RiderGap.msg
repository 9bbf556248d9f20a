uint32 rider
string kind
Box box
float64 range_m          # along the road, from the camera to the follower's front edge
float64 lateral_m        # from the leader's line; positive to the picture's right, the leader's left
float64 distance_m       # front edge to front edge
float64 sigma_m          # of distance_m
float64 lateral_sigma_m
float64 shared_sigma_m   # the part of sigma_m that this rider's samples share
