"""Switches of the layout stages, saved with the result. The defaults are the product; the rest are ablations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    fit_prototype: bool = True
    loss_prox: bool = True
    loss_empty: bool = True
    loss_connect: bool = True
    loss_simple: bool = True
    close_holes: bool = True
    segment_rooms: bool = True
