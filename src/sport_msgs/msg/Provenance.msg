# What one stage judges with: its model, settings or version.
string json  # an object of names and values
