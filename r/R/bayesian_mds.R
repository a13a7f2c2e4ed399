bayesian_mds <- function(D, n_dims = 2, n_samples = 1000, burn_in = 200, sigma_init = 1.0,
                         seed = 42, ..., weights = NULL, progress = NULL) {
  D <- as_numbers(D, "D")
  fit <- call_python(
    python_package()$bayesian_mds, python_square(D), n_dims, n_samples, burn_in, sigma_init,
    python_seed(seed), ...,
    weights = python_weights(weights), progress = progress %||% watched()
  )
  map_result(fit, "bayesian_mds", named = !is.null(unlist(dimnames(D))))
}

morie_spatial_voting_bayesian_mds <- bayesian_mds

python_weights <- function(weights) {
  if (!is.null(weights)) python_square(as_numbers(weights, "weights"))
}
