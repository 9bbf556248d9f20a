# A landmark is a row of the picture, or NaN where it is out of view or unknown.
uint32 rider
string kind            # cyclist, person (the model knows no bicycles) or unconfirmed
Box box                # rider and bicycle, clipped to the picture
float64 x_px           # the middle of the unclipped box
float64 head_px
float64 bars_px
float64 ground_px
float64 head_sigma_px  # of bars_px where there is no head
float64 ground_sigma_px
bool cut               # by the picture's edge
float64 tyre_x_px      # the column of the front tyre's contact, or NaN
float64 wheel_px       # the front wheel's diameter where this frame showed it, or NaN
