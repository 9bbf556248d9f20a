# An unbroken time in the zone. Times are stamps, on the clock of the images.
uint32 rider
int64 start_ns
int64 end_ns
string entered  # behind, side, ahead (overtaken) or unknown
string left     # behind, side, ahead (passed), unknown or exempt; empty while it lasts
