"""A model is a value: observations, a noise and a prior. Each noise and prior is one file."""
