"""How a stage says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # the step's name, and the share of the work that is done


def part(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes up this span of its caller's work."""
    return lambda step, done: progress(step, start + done * (end - start))


def silent(_step: str, _done: float) -> None:
    """Progress that nobody watches."""
