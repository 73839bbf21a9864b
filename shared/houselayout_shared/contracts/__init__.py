"""What callers can rely on: the scene graph, the options and the errors. Pydantic only."""
