"""From scans and time series to one row of features per participant."""
