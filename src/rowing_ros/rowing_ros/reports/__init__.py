"""The plots of the printed reports."""
