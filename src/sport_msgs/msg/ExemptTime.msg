# Seconds count from the first frame.
string name
float64 start_s
float64 end_s
