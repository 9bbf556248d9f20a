# How the camera is turned against the road, and the line that it has come along.
float64 tilt_deg        # positive downward
float64 yaw_deg         # positive when the line of travel is right of the picture's middle
float64 sigma_deg       # of the tilt
float64 roll_deg        # mount and lean together; positive lowers the picture's right side
float64 roll_sigma_deg
float64 shake_deg       # how far the camera may have shaken since the path was measured
Waypoint[] path         # nearest first; empty where it is unknown
