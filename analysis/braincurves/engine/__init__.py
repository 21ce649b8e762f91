"""Planning, computing and keeping fits."""
