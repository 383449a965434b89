"""Moved to `table.values`."""

from .table.values import guard, unguard

__all__ = ["guard", "unguard"]
