"""Result files, each a function of the scene graph alone."""
