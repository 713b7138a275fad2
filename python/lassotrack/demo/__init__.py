"""The demo: a drawn scene whose truth is known, and a run that tracks and measures it."""
