# Made once for each stay. Times are stamps, on the clock of the images.
uint32 rider
int64 start_ns
int64 decided_ns
float64 probability  # 0 to 1
string offence       # staying, drop_back or backing_out
string entered       # as in ZoneStay
float64 speed_m_s    # the leader's, during the stay; NaN if unknown
string caveat        # exemptions that could not be checked; usually empty
