fit <- morie_spatial_voting_bayesian_mds(distances, n_samples = 400)
refit <- function(D, ...) bayesian_mds(D, n_samples = 400, ...)

test_that("the list has R's fields, layout and names", {
  expect_named(fit, c(
    "positions", "positions_sd", "distance_mean", "sigma", "tau", "draws", "n_samples", "engine",
    "converged"
  ))
  expect_equal(dim(fit$draws), c(400, 8, 2))
  expect_equal(rownames(fit$positions), LETTERS[1:8])
  expect_equal(fit$positions, apply(fit$draws, 2:3, mean))
  expect_equal(fit$positions_sd, apply(fit$draws, 2:3, sd))
  each <- lapply(1:400, function(draw) as.matrix(dist(fit$draws[draw, , ])))
  expect_equal(fit$distance_mean, Reduce(`+`, each) / 400)
  expect_gt(cor(as.dist(fit$distance_mean), dist(points)), 0.98)
  expect_identical(fit$n_samples, 400L)
})

test_that("every form of the data gives the same fit", {
  expect_identical(refit(dist(points)), fit)
  expect_identical(refit(as.data.frame(distances)), fit)
  expect_identical(refit(distances[, 8:1]), fit)
  expect_identical(refit(`rownames<-`(distances, 1:8)), fit)
  expect_identical(refit(dist(unname(points)))$positions, unname(fit$positions))
  expect_identical(refit(c(dist(points)))$positions, unname(fit$positions))
})

test_that("an NA among integers is a missing pair", {
  whole <- round(distances)
  storage.mode(whole) <- "integer"
  weights <- 1 + 0 * whole
  weights[1, 2] <- weights[2, 1] <- 0
  without_pair <- refit(whole, weights = weights)
  whole[1, 2] <- whole[2, 1] <- NA
  expect_identical(c(expect_no_warning(refit(whole))), c(without_pair))
})

test_that("names stay text", {
  labels <- c("007", "1984", "1e3", "NA", "C\u00f4te", "=A1", "0", "2")
  dimnames(distances) <- list(labels, labels)
  expect_identical(rownames(refit(distances)$positions), labels)
})

test_that("seed = NULL follows set.seed", {
  set.seed(1)
  first <- refit(distances, seed = NULL)
  expect_false(identical(refit(distances, seed = NULL), first))
  set.seed(1)
  expect_identical(refit(distances, seed = NULL), first)
})

test_that("errors and warnings name their cause", {
  expect_error(refit(similarities), "looks like similarities", class = "ValueError")
  expect_error(refit(distances, n_dims = 1.5), "n_dims must be a whole number")
  expect_error(refit(distances[, -1]), "square")
  expect_error(refit(data.frame(name = LETTERS[1:8], distances)), "column 'name'")
  expect_warning(bayesian_mds(distances, n_samples = 8), class = "ConvergenceWarning")
})
