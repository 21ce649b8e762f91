"""All that only this book needs. The library imports none of it."""
