"""The inner loops, which numba compiles as the product is installed. They import nothing heavier than numpy."""
