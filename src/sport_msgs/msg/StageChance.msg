string team
string stage
float64 probability
float64 error  # one standard error; 0 where the odds are exact
