# The last stage's answer to one frame.
std_msgs/Header header
uint64 frame
string fault
DraftingVerdict[] verdicts
DraftingCall[] calls  # decided in this frame
