"""Stored scores, and the verdict, forecast and answer that are made from them."""
