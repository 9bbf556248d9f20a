"""Questions that need many tournaments: sweeps, random draws, noisy strengths and seedings."""
