"""Reading a researcher's tables, joining them, and choosing their columns."""
