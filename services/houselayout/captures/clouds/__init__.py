"""Point clouds and meshes: one reader for each file format."""
