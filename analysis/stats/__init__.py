"""The statistics behind the dashboard. Nothing here needs Django: in a notebook, start from `analyze`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.stats.files import analyze

__all__ = ["analyze"]


def __getattr__(name: str) -> Any:
    """Loads SciPy only for those who use it."""
    if name != "analyze":
        raise AttributeError(name)
    from analysis.stats.files import analyze

    return analyze
