# Everybody who is seen in one frame.
std_msgs/Header header
uint64 frame
string fault                # why the picture is no evidence; empty when it is sound
CameraHeading[<=1] heading  # from the picture or an IMU; absent where neither tells
RiderTrack[] tracks
LeaderState leader
