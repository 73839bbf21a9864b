"""Gaussian splats in the manner of DN-Splatter, trained by nerfstudio, and the Poisson surface of their depth."""
