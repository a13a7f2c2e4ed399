input <- rbind(thermometers, c(50, 60, 998, -1, 40, 30, 20, 10))
input[1, 1] <- 100
input[2, 2] <- 999
set.seed(-1)
result <- bayesunfold(input, 2, 1000, 200, 0.8, "random")

test_that("codes are missing, and rows with fewer than seven ratings are left out", {
  expect_identical(result$retained.obs, rep(c(TRUE, FALSE), c(40, 1)))
  expect_equal(rownames(result$rotated$individuals$mean), paste(1:40))
  input[input < 0 | input > 100] <- NA
  set.seed(-1)
  expect_identical(bayesunfold(as.data.frame(input), 2, 1000, 200, 0.8), result)
})

test_that("both frames have the fields that scripts read", {
  expect_s3_class(result, "bayesunfold")
  for (frame in result[c("rotated", "unrotated")]) {
    expect_s3_class(frame$stim.samples, "mcmc")
    expect_equal(dim(frame$indiv.samples), c(1000, 80))
    expect_equal(rownames(frame$stimuli$lower), LETTERS[1:8])
    expect_equal(c(frame$stimuli$mean), unname(colMeans(frame$stim.samples)))
    expect_equal(c(frame$individuals$upper), unname(apply(frame$indiv.samples, 2, quantile, 0.9)))
  }
  variance <- 1 / as.mcmc(result)[, "tau"]
  expect_equal(result$sigma_squared_hat, mean(variance))
  expect_equal(result$sigma_squared_hat_sd, sd(variance))
})

test_that("the posterior, the point estimate and least squares all find the map", {
  maps <- with(result, list(rotated$stimuli$mean, lbfgs.result$stimuli, smacof.result$conf.col))
  for (stimuli in maps) expect_gt(cor(dist(stimuli), dist(points)), 0.95)
  expect_equal(dim(result$smacof.result$conf.row), c(40, 2))
  expect_equal(c(dist(result$rotated$stimuli$mean)), c(dist(result$unrotated$stimuli$mean)))
  expect_gt(cor(c(result$rotated$individuals$mean), c(result$lbfgs.result$individuals)), 0.95)
})

test_that("turning keeps the level, and moves the point estimate too", {
  turned <- bmds_orient(result, right = "C")
  frame <- turned$rotated
  expect_equal(frame$stimuli$mean[["C", 2]], mean(as.data.frame(turned)$D2))
  expect_gt(cor(c(turned$lbfgs.result$stimuli), c(frame$stimuli$mean)), 0.95)
  expect_equal(c(frame$stimuli$lower), unname(apply(frame$stim.samples, 2, quantile, 0.1)))
  expect_identical(turned$unrotated, result$unrotated)
})

test_that("plot returns a ggplot of what was chosen", {
  figure <- plot(result, which.res = "unrotated", labels = "text", selected.stim = c("B", "G"))
  names <- ggplot2::layer_data(figure, 3)
  expect_equal(paste(names$label), c("B", "G"))
  expect_equal(names$y, unname(result$unrotated$stimuli$mean[c(2, 7), 2]))
  people <- function(...) {
    ggplot2::layer_data(plot(result, plot.stimuli = FALSE, plot.individuals = TRUE, ...))
  }
  expect_equal(people()$x, unname(result$rotated$individuals$mean[, 1]))
  expect_equal(people(selected.individuals = 3:4, individual.id = 101:141)$label, 103:104)
  expect_length(unique(people(individual.id = rep(c("yes", "no"), 20))$colour), 2)
  expect_error(people(individual.id = 1:3), "41 rows of input")
})
