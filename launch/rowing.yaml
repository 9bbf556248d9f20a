# Parameters for the rowing nodes; see docs/reference.md.
/**:
  ros__parameters:
    rigging: auto
