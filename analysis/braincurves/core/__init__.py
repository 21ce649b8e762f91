"""Options, errors, limits, scoring and the model contract: what every other layer shares."""
