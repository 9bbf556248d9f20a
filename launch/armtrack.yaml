# Parameters for the arm nodes; see docs/reference.md.
/**:
  ros__parameters:
    max_latency_s: 1.5
