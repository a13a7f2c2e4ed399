"""From observations to raw draws: starts, annealing, tempering, effort and threads."""
