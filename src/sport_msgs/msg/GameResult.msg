# One game of a tournament. Games arrive in the order in which they were played.
std_msgs/Header header
string winner
string loser
uint32 number   # from 1; a number heard before corrects that game, and 0 means the next
bool upcoming   # not played yet: these two are known to meet next, which reveals a draw or a tie-break
