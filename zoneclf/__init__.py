"""zoneclf tells what each zone of a land-use plan is for."""

from typing import TYPE_CHECKING, Any

from zoneclf.errors import InputError, ZoneclfError

if TYPE_CHECKING:
    from zoneclf.pipeline import Dataset

__version__ = "0.2.0"
__all__ = ["Dataset", "InputError", "ZoneclfError", "__version__"]


def __getattr__(name: str) -> Any:
    """Import the pipeline on first use, so that the layers below it can be imported alone."""
    if name not in __all__:
        raise AttributeError(f"module 'zoneclf' has no attribute {name!r}")
    from zoneclf import pipeline

    return getattr(pipeline, name)
