"""Posed depth from a sensor: checked, freed of drift, and fused."""
