RiderGap gap
float64 probability  # 0 to 1, that the rider has outstayed the rule
float64 in_zone_s    # of the present stay
bool called          # the present stay has been called
