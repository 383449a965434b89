"""Moved to `taxonomy.builder`."""

from .taxonomy.builder import NOTHING, Hierarchy, Listing, TaxonomyBuilder

__all__ = ["NOTHING", "Draft", "Hierarchy", "Listing", "link"]

Draft, link = TaxonomyBuilder, TaxonomyBuilder.build
