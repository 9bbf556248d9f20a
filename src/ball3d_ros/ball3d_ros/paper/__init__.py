"""The method of Tamaki and Saito (2015), with their thresholds: the baseline."""
