"""One module for each area. Each has a list ROWS of measure.Row or measure.LiveRow."""
