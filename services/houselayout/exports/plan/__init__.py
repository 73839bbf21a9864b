"""Floor plans: one description of the drawing, written as SVG, PDF and DXF."""
