# One stroke of one seat, with the boat's features. The stamp is the catch.
std_msgs/Header header
uint32 stroke
uint8 seat                 # 1 is the bow; 0 where only the boat was measured
string side                # port, starboard, both, or empty where unknown
string phase               # start, steady or turn
string slip_rule           # slips compare only under one rule
RowingFeature[] features   # those that are known
