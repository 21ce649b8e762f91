"""Arrays in, arrays out: a whole regularisation path per call."""
