# Copy this file, set any parameter of docs/reference.md, and pass it as params_file.
/**:
  ros__parameters:
    runs: default
