# A landmark is a row of the picture, or NaN where it is out of view or unknown.
uint32 rider
string kind            # cyclist, person (the model knows no bicycles) or unconfirmed
Box box                # rider and bicycle, clipped to the picture
float64 x_px           # the middle of the unclipped box
float64 head_px
float64 bars_px
float64 ground_px
float64 height_sigma   # error of the box's height, as a fraction of it
bool cut               # by the picture's edge
