# Parameters given here win over the launch arguments. docs/reference.md lists them.
/**:
  ros__parameters:
    max_gap_s: 0.5
