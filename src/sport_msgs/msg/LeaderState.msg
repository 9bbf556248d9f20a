# The bike that carries the camera. NaN is unknown.
float64 speed_m_s  # from the GPS, or else the road's flow
float64 latitude_deg
float64 longitude_deg
