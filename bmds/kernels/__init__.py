"""Compiled code. It sees arrays and scalars, and nothing of labels, files or options."""
