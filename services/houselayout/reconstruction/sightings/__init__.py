"""What the pictures show beyond geometry: objects, and the outlines of doors and windows."""
