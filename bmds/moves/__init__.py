"""The moves of the sampler, one to a file. Each leaves the target exactly invariant."""
