"""Dtypes, promotion, shapes, argument checks and settings."""
