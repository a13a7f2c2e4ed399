skip_if_not_installed("vegan")
skip_if_not_installed("posterior")
fits <- one_of_each()
fit <- fits$bayesian_mds

test_that("every result is a list that prints a short report with the verdict", {
  for (one in fits) {
    expect_true(is.list(one) && inherits(one, "list") && one$converged)
    lines <- capture.output(one)
    expect_lt(length(lines), 25)
    expect_match(lines, "[Cc]onverged", all = FALSE)
    expect_match(capture.output(summary(one, level = 0.8)), "80% intervals", all = FALSE)
  }
  short <- suppressWarnings(bayesian_mds(distances, n_samples = 8))
  expect_output(print(short), "too few")
})

test_that("a result read back from a file gives the same answers", {
  copies <- unserialize(serialize(fits, NULL))
  expect_identical(lapply(copies, every_method), lapply(fits, every_method))
  file <- tempfile()
  bmds_save(fit, file)
  expect_identical(c(bmds_load(file)), c(fit))
  bmds_save(fits$bayesunfold, file)
  expect_identical(bmds_load(file)$rotated, fits$bayesunfold$rotated)
  expect_error(bmds_ranks(c(fit)), "whole result")
})

test_that("the table holds the fields' figures", {
  table <- as.data.frame(fit, level = 0.5)
  expect_equal(table$object, LETTERS[1:8])
  expect_equal(as.matrix(table[c("D1", "D2")]), fit$positions, ignore_attr = TRUE)
  expect_equal(table$D2_upper, unname(apply(fit$draws[, , 2], 2, quantile, 0.75)))
  expect_equal(as.data.frame(fits$BMDS)$D1_upper, fits$BMDS$zhat.ci$upper[1:8])
})

test_that("predict gives pairs, and places new objects", {
  all <- predict(fit)
  expect_s3_class(all, "dist")
  expect_gt(cor(all, dist(points)), 0.98)
  expect_equal(predict(fit, i = 2, j = c("C", "H")), unname(as.matrix(all)["B", c(3, 8)]))
  expect_error(predict(fit, i = 0, j = 1), "positions from 1 to 8")
  expect_error(predict(fit, i = 1), "both i and j")

  new <- sqrt(colSums((t(points) - c(2, 2))^2))
  placed <- predict(bmds_match(fit, points), rbind(new = rev(new)), seed = 1)
  expect_equal(rownames(placed), "new")
  expect_true(all(placed[c("D1_lower", "D2_lower")] < 2 & 2 < placed[c("D1_upper", "D2_upper")]))
  expect_equal(predict(bmds_match(fit, points), new, seed = 1), placed, ignore_attr = TRUE)
})

test_that("coda and posterior get the chains and the parameters", {
  chains <- as.mcmc.list(fit)
  expect_equal(c(nchain(chains), niter(chains)), c(4, 250))
  expect_equal(as.matrix(chains)[, "z[3,2]"], fit$draws[, 3, 2])
  expect_equal(mean(as.mcmc(fit)[, "tau"]), fit$tau)
  expect_equal(as.matrix(as.mcmc.list(fits$BMDS))[, 1:16], as.matrix(fits$BMDS$zhat))
  expect_equal(dim(posterior::as_draws_rvars(fit)$z), c(8, 2))
  expect_equal(posterior::nchains(posterior::as_draws_df(fit)), 4)
  uneven <- suppressWarnings(bayesian_mds(distances, n_samples = 10))
  expect_equal(as.matrix(as.mcmc.list(uneven))[, 1], uneven$draws[c(2, 3, 5:10), 1, 1])
})

test_that("vegan finds the points that plot draws", {
  drawn(markers <- plot(fit))
  expect_identical(vegan::scores(fit), markers)
  expect_equal(dim(vegan::scores(fit, choices = 2:3)), c(8, 1))
  expect_gt(vegan::envfit(fit, data.frame(points), permutations = 0)$vectors$r[[1]], 0.98)
  expect_lt(vegan::procrustes(points, fit, symmetric = TRUE)$ss, 0.02)
})

test_that("plot names the objects and the groups", {
  expect_setequal(drawn_text(plot(fit)), LETTERS[1:8])
  expect_equal(drawn_text(plot(fit, labels = c(2, 5), level = NULL)), c("B", "E"))
  expect_equal(sum(names(drawn(plot(fit, regions = 2:4))) == "C_path"), 3)
  expect_false("C_path" %in% names(drawn(plot(fit, regions = FALSE))))
  side <- setNames(ifelse(points[, 1] > 0, "east", "west"), LETTERS[1:8])
  expect_equal(drawn_text(plot(fit, groups = rev(side), labels = FALSE)), c("east", "west"))
  expect_identical(drawn(plot(fit, groups = rev(side))), drawn(plot(fit, groups = unname(side))))
  expect_equal(drawn_text(plot(fit, "ranks")), rownames(bmds_ranks(fit)))
  expect_setequal(drawn_text(plot(bayesian_mds(dist(points[, 1]), 1))), LETTERS[1:8])
  drawn(shepard <- plot(fit, "shepard"))
  expect_equal(sort(shepard$pairs$observed), sort(dist(points)))
  expect_error(plot(fit, dims = 2:3), "from 1 to 2")
  expect_error(plot(fit, groups = 1:3), "8 values, not 3")
  expect_error(plot(fit, labels = "Z"), "unknown name 'Z'")
})
