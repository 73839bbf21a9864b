"""Compiles every kernel into numba's cache beside its source. `./dev` and the wheel's build run this."""

from importlib import import_module
from pkgutil import iter_modules

from houselayout.geometry import kernels

for module in iter_modules(kernels.__path__):
    if module.name != "__main__":
        import_module(f"{kernels.__name__}.{module.name}")
