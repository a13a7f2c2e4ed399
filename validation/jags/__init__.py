"""Stored JAGS runs, and the comparison of both samplers with them."""
