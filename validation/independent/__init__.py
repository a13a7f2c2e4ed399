"""Checks of the sampler that need no other sampler."""
