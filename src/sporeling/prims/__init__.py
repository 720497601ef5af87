"""Primitives by family, each with its shape rule, NumPy twin, derivative and lowering."""
