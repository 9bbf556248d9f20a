"""The paper's simulation of riders who hold a distance, put to both verdicts."""
