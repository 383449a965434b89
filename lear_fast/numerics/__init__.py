"""Numerical routines on arrays. Nothing here deals with words or files."""
