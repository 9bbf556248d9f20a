"""Our names for what sensors measure, in plain CSV files and in live lines alike."""

import re

ACCEL = ["accel_x_m_s2", "accel_y_m_s2", "accel_z_m_s2"]
GYRO = ["gyro_x_rad_s", "gyro_y_rad_s", "gyro_z_rad_s"]
PLACE = ["latitude_deg", "longitude_deg"]
OAR_COLUMN = re.compile(r"(?:seat_?(\d\d?)_)?(?:(port|starboard)_)?(angle_deg|force_n)")
