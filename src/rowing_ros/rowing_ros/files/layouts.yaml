# The exports that have a row for each stroke, or for each second. The first layout that fits is taken.
#   needs, also   our name: the file's column, or [column, unit]. A header must hold all of `needs`.
#                 "A | B" is either spelling. Case, spaces and punctuation do not count.
#   totals        likewise, from the first row of a table of its own
#   facts         our name: a key above the table, whose value stands in the next cell
#   unit_row      the row below the header gives the units of distances, speeds and forces
#   unnamed_columns   rows may be longer than the header; in other files that is a fault
#   until         the first cell of the line that ends the table
#   seats_in      a column that holds a list of records, one for each seat; `seats` reads those
#   curves        a title: a column of lists of numbers
- device: NK SpeedCoach
  unit_row: true
  needs:
    time_s: Elapsed Time
    distance_m: Distance (GPS) | GPS Distance
    count: Total Strokes | Stroke Count
    rate_spm: Stroke Rate
  also:
    interval: Interval
    speed_m_s: Speed (GPS) | GPS Speed
    water_distance_m: Distance (IMP) | IMP Distance
    water_speed_m_s: Speed (IMP) | IMP Speed
    heart_rate_bpm: Heart Rate
    power_w: Power
    catch_deg: Catch
    catch_slip_deg: Slip
    finish_deg: Finish
    finish_slip_deg: Wash
    mean_force_n: Force Avg
    work_j: Work
    peak_force_n: Force Max
    peak_force_deg: Max Force Angle
    latitude_deg: GPS Lat.
    longitude_deg: GPS Lon.
  totals:
    duration_s: Total Elapsed Time
    distance_m: Total Distance (GPS) | Total Distance
    water_distance_m: Total Distance (IMP)
  facts:
    seat: Seat Number
    side: Port Starboard
    oar_length_cm: Oar Length
  slips: NK

- device: NK Logbook
  needs:
    order: timestamp
    time_s: [elapsedTime, ms]
    distance_m: gpsTotalDistance
    count: strokeCount
    rate_spm: strokeRate
  also:
    interval: sessionIntervalId
    speed_m_s: gpsInstaSpeed
    water_distance_m: impellerTotalDistance
    water_speed_m_s: impellerInstaSpeed
    heart_rate_bpm: heartRate
    latitude_deg: latitude
    longitude_deg: longitude
  seats_in: oarlockStrokes
  seats:
    seat: seatIndex
    catch_deg: catchAngle
    finish_deg: finishAngle
    catch_slip_deg: slip
    finish_slip_deg: wash
    drive_s: [driveTime, ms]
    mean_force_n: handleForceAvg
    peak_force_n: maxHandleForce
    peak_force_deg: positionOfMaxForce
    power_w: power
    work_j: realWorkPerStroke
  slips: NK

- device: Quiske
  needs:
    time_s: timestamp(s)
    distance_m: distance(m)
    rate_spm: SPM (strokes per minute)
  also:
    speed_m_s: speed (m/s)
    latitude_deg: latitude
    longitude_deg: longitude
    arc_deg: stroke angle (deg)
    oar_drive_peak_deg_s: max drive speed (deg/s)
    seat_drive_peak_m_s: max seat speed (m/s)
    seat_recovery_peak_m_s: max seat recovery speed (m/s)
  curves:
    boat acceleration: boat accelerator curve
    oar speed: oar angle velocity curve
    seat speed: seat curve

- device: Concept2
  indoor: true
  needs:
    count: Stroke Number | Number
    time_s: Time (seconds)
    distance_m: Distance (meters)
    speed_m_s: [Pace (seconds per 500m) | Pace (seconds), s/500m]
    rate_spm: Stroke Rate
  also:
    heart_rate_bpm: Heart Rate
    power_w: Watts

- device: RP3
  indoor: true
  needs:
    interval: workout_interval_id
    count: stroke_number
    time_s: time
    distance_m: distance
    rate_spm: stroke_rate
    power_w: power
  also:
    handle_distance_m: [stroke_length, cm]
    work_j: energy_per_stroke
    heart_rate_bpm: pulse
    peak_force_n: peak_force
    peak_force_share: [rel_peak_force_pos, 0.01]
    drive_s: drive_time
    recovery_s: recover_time
  curves:
    handle force (N): curve_data

- device: Painsled
  indoor: true
  needs:
    time_s: ElapsedTime (sec)
    distance_m: Horizontal (meters)
    rate_spm: Cadence (strokes/min) | Cadence (stokes/min)
  also:
    count: StrokeCount
    speed_m_s: [Stroke500mPace (sec/500m), s/500m]
    heart_rate_bpm: HRCur (bpm)
    power_w: Power (watts)
    handle_distance_m: DriveLength (meters)
    drive_s: [DriveTime (ms), ms]
    recovery_s: [StrokeRecoveryTime (ms), ms]
    work_j: WorkPerStroke (joules)
    mean_force_n: [AverageDriveForce (lbs), lbf]
    peak_force_n: [PeakDriveForce (lbs), lbf]
    drag_factor: DragFactor

- device: SmartRow
  indoor: true
  needs:
    count: Stroke (#)
    time_s: Second (#)
    distance_m: Distance (m)
    rate_spm: Stroke rate (SPM)
  also:
    work_j: Work (J)
    power_w: Actual power (W)
    speed_m_s: [Actual split (s), s/500m]
    heart_rate_bpm: Heart rate (bpm)

- device: BoatCoach
  indoor: true
  needs:
    time_s: workTime
    distance_m: workDistance
    count: strokeCount
    rate_spm: strokeRate
  also:
    speed_m_s: [stroke500MPace, s/500m]
    heart_rate_bpm: currentHeartRate
    power_w: strokePower
    handle_distance_m: strokeLength
    drive_s: strokeDriveTime
    mean_force_n: [strokeAverageForce, lbf]
    peak_force_n: [strokePeakForce, lbf]
    drag_factor: dragFactor

- device: RowPro
  indoor: true
  until: Type
  unnamed_columns: true
  needs:
    time_s: [Time, ms]
    distance_m: Distance
    speed_m_s: [Pace, s/m]
    power_w: Watts
    rate_spm: SPM
    duty_share: DutyCycle
  also:
    heart_rate_bpm: HR
  totals:
    duration_s: [TotalTime, ms]
    distance_m: TotalDistance

- device: Concept2 PM5 capture
  needs:
    time_s: [time_ms, ms]
    characteristic: characteristic
    payload: payload_hex
