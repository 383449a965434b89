"""Files to plain records and back. It knows none of the public types, which call down to it."""
