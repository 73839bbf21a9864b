"""Paper 4.3: planar polygons are fitted to the skeleton."""
