uint32 rider
string kind
Box box
float64 range_m          # along the road, from the camera to the follower's front edge
float64 lateral_m        # positive to the right in the picture, which is the leader's left
float64 distance_m       # front edge to front edge
float64 sigma_m          # of distance_m
float64 lateral_sigma_m
