# The odds given the games so far, with the stamp of the result that they answer.
std_msgs/Header header
uint32 games_played
string method        # exact or monte-carlo
string refusal       # why that result was not taken; empty if it was
StageChance[] win    # the favourite first
StageChance[] reach
