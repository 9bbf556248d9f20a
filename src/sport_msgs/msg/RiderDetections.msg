# One for every frame that the detector accepts. The header's stamp is the image's.
std_msgs/Header header
uint64 frame         # counts arriving frames, so a jump shows dropped ones
bool knows_bicycles  # false for a model that finds persons only
Box[] regions        # searched in this frame; usually none
RiderDetection[] detections
