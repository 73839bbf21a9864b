"""Turns a building capture into its 3D layout. Files and arrays, no servers."""

import os

# After each product numpy's BLAS threads would spin for a tenth of a second, on the cores that our own threads need.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
