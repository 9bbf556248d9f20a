# The odds given the games so far, with the stamp of the latest.
std_msgs/Header header
uint32 games_played
string method          # exact or monte-carlo
StageChance[] win      # the favourite first
StageChance[] reach
