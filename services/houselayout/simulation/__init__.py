"""Seeded buildings and their captures, with exact truth."""
