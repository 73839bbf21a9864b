"""Metres for a capture that has none, with their source and a bound."""
