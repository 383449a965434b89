"""Ontologies and thesauri, one module to a format."""
