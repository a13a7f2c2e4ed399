bayesian_mds <- function(D, n_dims = 2, n_samples = 1000, burn_in = 200, sigma_init = 1.0,
                         seed = 42, ..., weights = NULL) {
  D <- as_numbers(D, "D")
  if (!is.null(weights)) weights <- python_square(as_numbers(weights, "weights"))
  fit <- call_python(
    "bayesian_mds", python_square(D), n_dims, n_samples, burn_in, sigma_init,
    seed_or_random(seed), ..., weights = weights
  )
  fields <- c(
    "positions", "positions_sd", "distance_mean", "sigma", "tau", "draws", "n_samples", "engine",
    "converged"
  )
  result <- sapply(fields, field, object = fit, simplify = FALSE)
  if (!is.null(unlist(dimnames(D)))) {
    labels <- field(fit, "labels")
    rownames(result$positions) <- rownames(result$positions_sd) <- labels
    dimnames(result$distance_mean) <- list(labels, labels)
    dimnames(result$draws) <- list(NULL, labels, NULL)
  }
  result
}

morie_spatial_voting_bayesian_mds <- bayesian_mds
