"""One reader for each input format, all giving one Capture."""
