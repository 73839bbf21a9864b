"""What a person changes in a layout, as functions from one scene graph to the next."""
