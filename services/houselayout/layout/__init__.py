"""Paper 4.4: the prototype becomes a scene graph of closed rooms."""
