"""The layout as an IFC4 building."""
