side <- rep(c("west", "east"), each = 10)
cloud <- cbind(cos(2.4 * 1:20), sin(2.4 * 1:20)) * sqrt(1:10) / 2
cloud[, 1] <- cloud[, 1] + ifelse(side == "west", -6, 6)
rownames(cloud) <- letters[1:20]
precise <- function(cloud) bayesian_mds(dist(cloud), tau_max = 400)
fit <- bmds_match(precise(cloud), cloud[20:1, ])

test_that("a map is matched by name, and turned by a name, a position or a variable", {
  expect_lt(max(abs(fit$positions - cloud) / fit$positions_sd), 3)
  turned <- bmds_orient(fit, right = "a")
  expect_s3_class(turned, "bayesian_mds")
  expect_identical(bmds_orient(fit, 1), turned)
  expect_equal(turned$positions["a", 2], mean(turned$positions[, 2]), ignore_attr = TRUE)
  expect_equal(turned$distance_mean, fit$distance_mean)
  expect_equal(bmds_match(turned, fit)$draws, fit$draws)
  expect_gt(cor(bmds_orient(fit, up = rev(cloud[, 1]))$positions[, 2], cloud[, 1]), 0.99)
  expect_error(bmds_orient(pinned_fit(), 1), "pins")
})

test_that("ranks, medians and distances count objects from 1", {
  expect_setequal(rownames(bmds_ranks(fit))[1:10], letters[1:10])
  expect_equal(rownames(bmds_median(fit, among = c(1, 2, 20)))[1], names(which.max(cloud[1:2, 1])))
  expect_equal(bmds_distances(fit, 1, c("b", "t"))$mean, unname(fit$distance_mean[1, c(2, 20)]))
})

test_that("blocs are found, and follow set.seed", {
  set.seed(1)
  blocs <- bmds_blocs(fit)
  expect_equal(blocs$count, 2)
  expect_equal(sort(c(table(blocs$best, side))), c(0, 0, 10, 10))
  expect_equal(names(blocs$best), letters[1:20])
  set.seed(1)
  expect_identical(bmds_blocs(fit), blocs)
  expect_equal(drawn_text(plot(blocs, labels = FALSE)), c("Bloc 1", "Bloc 2"))
})

test_that("groups are taken in order or by name, and NA is no group", {
  groups <- bmds_groups(fit, side)
  expect_true(groups$gaps$gap_lower < 12 && 12 < groups$gaps$gap_upper)
  by_name <- bmds_groups(fit, rev(setNames(side, letters[1:20])))
  expect_equal(as.data.frame(by_name)[rownames(groups$table), ], groups$table)
  expect_equal(bmds_groups(fit, factor(replace(side, 1, NA)))$table["west", "size"], 9)
  expect_output(print(groups), "west")
  expect_equal(drawn_text(plot(groups, labels = FALSE)), c("east", "west"))
})

test_that("arrows point where their covariates rise", {
  covariates <- data.frame(east = cloud[, 1], south = -cloud[, 2])
  arrows <- bmds_arrows(fit, covariates[20:1, ], seed = 1)
  expect_gt(arrows["east", "D1"], 0.9)
  expect_lt(arrows["south", "D2"], -0.9)
  expect_equal(bmds_arrows(fit, `rownames<-`(covariates, NULL), seed = 1), arrows)
  expect_equal(bmds_arrows(fit, `rownames<-`(covariates, 41:60), seed = 1), arrows)
  expect_equal(bmds_arrows(fit, cloud[, 1], seed = 1)$r2, arrows$r2[1])
  expect_setequal(drawn_text(plot(fit, arrows = arrows, labels = FALSE)), c("east", "south"))
})

test_that("the one who moved is found and named", {
  cloud["c", 1] <- 4
  change <- bmds_compare(fit, precise(cloud[-1, ]))
  expect_equal(rownames(change$table)[change$table$moved], "c")
  expect_equal(drawn_text(plot(change)), c("No clear move", "Moved", "c"))
})
