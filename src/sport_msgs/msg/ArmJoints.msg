# One arm in one picture. NaN: not seen. A confidence runs from 0 to 1.
float64 shoulder_x_px
float64 shoulder_y_px
float64 elbow_x_px
float64 elbow_y_px
float64 wrist_x_px
float64 wrist_y_px
float64 shoulder_confidence
float64 elbow_confidence
float64 wrist_confidence
