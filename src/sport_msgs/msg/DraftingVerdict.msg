RiderGap gap
float64 probability  # 0 to 1, that the rider has outstayed the rule
string state         # as in DraftingState
ZoneStay[<=1] stay
float64 left_s       # of the time allowed; NaN outside the zone
