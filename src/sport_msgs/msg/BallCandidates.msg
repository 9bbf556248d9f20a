# One for every frame that the detector answers. The header's stamp is the image's, on that camera's clock.
std_msgs/Header header
BallCandidate[] candidates
