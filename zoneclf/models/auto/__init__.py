"""The default model."""

from zoneclf.models.auto.model import Auto

__all__ = ["Auto"]
