# Made once for each stay. Times are stamps, on the clock of the images.
uint32 rider
int64 start_ns
int64 decided_ns
float64 probability  # 0 to 1
