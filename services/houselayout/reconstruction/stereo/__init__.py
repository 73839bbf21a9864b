"""Depth from posed pictures: a plane sweep, then planes for the plain surfaces that it cannot match."""
