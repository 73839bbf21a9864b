"""Turns a building capture into its 3D layout. Files and arrays, no servers."""
