test_that("messages use the argument names of the R function that was called", {
  expect_error(pinned_fit(n.sample = 0), "^n.sample must be at least 1")
  expect_error(pinned_fit(n.adapt = -1), "^n.adapt must")
  expect_warning(pinned_fit(n.sample = 2), "n.sample", fixed = TRUE, class = "ConvergenceWarning")
  expect_output(print(suppressWarnings(pinned_fit(n.sample = 2))), "n.sample", fixed = TRUE)
  expect_error(bayesunfold(thermometers, nsamp = 0), "^nsamp must")
  expect_error(bayesunfold(thermometers, dims = 8), "^dims must")
  expect_error(bayesunfold(thermometers, cred.level = 90), "^cred.level must")
  expect_error(bayesian_mds(distances, n_samples = 0), "^n_samples must")
  expect_error(bmds_fit(distances, tau_max = 3), "^unused argument .tau_max.$")
  expect_error(bayesian_mds(distances, NA), "No option can be NA")
})

test_that("advice is R code", {
  expect_error(bayesian_mds(points), "dist()", fixed = TRUE)
  expect_error(bayesian_mds(distances, symmetrize = TRUE), "one of NULL, .* not TRUE")
  expect_error(pinned_fit(replace(similarities, 2, 0)), 'symmetrize = "mean"', fixed = TRUE)
  distances[1, 2] <- 9
  expect_error(bayesian_mds(distances), 'symmetrize = "mean"', fixed = TRUE)
})

test_that("a label that looks like an argument stays as it is", {
  dimnames(similarities) <- rep(list(c("A", "n_sample", LETTERS[3:8])), 2)
  expect_error(pinned_fit(similarities, negStims = 2), "both name 'n_sample'")
})

test_that("any whole number is a seed", {
  first <- bayesian_mds(distances, seed = -7)
  expect_identical(bayesian_mds(distances, seed = -7L), first)
  expect_false(identical(bayesian_mds(distances, seed = 7)$draws, first$draws))
  inits <- list(.RNG.seed = -7)
  expect_identical(pinned_fit(inits = inits, seed = 1), pinned_fit(inits = inits))
  expect_error(bayesian_mds(distances, seed = 1.5), "seed must be a whole number or NULL")
})
