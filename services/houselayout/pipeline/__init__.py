"""The method on one screen: reconstruct, lay out, export."""
