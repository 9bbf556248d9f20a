# How far back everybody is in one frame.
std_msgs/Header header
uint64 frame
string fault
RiderGap[] gaps
LeaderState leader
