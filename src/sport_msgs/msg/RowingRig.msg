# The oars of a boat, and the gate forces at which their slips are measured.
bool sculling
float64 length_m
float64 inboard_m
float64 catch_force_n    # the catch slip ends where the gate force rises through this
float64 finish_force_n   # the finish slip begins where it falls through this
