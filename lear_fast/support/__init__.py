"""Utilities for every layer: validation, messages, threads, progress and the native loader."""
