"""Tables, in files or data frames: their cells, and what their columns mean."""
