# Extracted from test-bayesian_mds.R:35

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "bmds", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
fit <- morie_spatial_voting_bayesian_mds(distances, n_samples = 400)
refit <- function(D, ...) bayesian_mds(D, n_samples = 400, ...)

# test -------------------------------------------------------------------------
whole <- round(distances)
storage.mode(whole) <- "integer"
weights <- 1 + 0 * whole
weights[1, 2] <- weights[2, 1] <- 0
without_pair <- refit(whole, weights = weights)
whole[1, 2] <- whole[2, 1] <- NA
expect_identical(expect_no_warning(refit(whole)), without_pair)
