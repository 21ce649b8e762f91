"""From files, frames and catalog names to a `Dataset`."""
