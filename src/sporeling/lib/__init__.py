"""Every operator, defined once, by family."""
