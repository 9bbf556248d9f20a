# A person, a person on a two-wheeler, or the bicycle that a one-class model boxes.
Box[<=1] person
Box[<=1] vehicle
float64 bicycle_score    # 0 to 1
float64 motorbike_score  # 0 to 1
float64 sigma_px         # of a box's edge
bool coarse              # seen too small to be measured, or to be believed on its own
