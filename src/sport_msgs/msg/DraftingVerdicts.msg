# The last stage's answer to one frame.
std_msgs/Header header
uint64 frame
string fault
DraftingVerdict[] verdicts
DraftingCall[] calls  # decided in this frame
ZoneStay[] ended      # since the last message that listed any
string exemption      # why nobody is judged; empty when they are
bool missing          # a cyclist has just vanished from the zone, and was not seen to leave it
