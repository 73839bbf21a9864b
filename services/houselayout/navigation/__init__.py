"""Ways from room to room."""
