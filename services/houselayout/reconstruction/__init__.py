"""Paper 4.1: a capture becomes an upright scan in metres."""
