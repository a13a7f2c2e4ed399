noisy <- function(k) distances * exp(0.1 * sin(k * outer(1:8, 1:8)))

test_that("a dist, a matrix and a data frame give one fit, which set.seed fixes", {
  seeded <- function(data, seed = -3) {
    set.seed(seed)
    bmds_fit(data)
  }
  fit <- seeded(noisy(1))
  expect_identical(c(seeded(as.dist(noisy(1)))), c(fit))
  expect_identical(c(seeded(as.data.frame(noisy(1)))), c(fit))
  expect_false(identical(seeded(noisy(1), 3)$draws, fit$draws))
  expect_gt(cor(as.dist(fit$distance_mean), dist(points)), 0.95)
})

test_that("the absent cells of a sparse matrix are unobserved, not zero", {
  skip_if_not_installed("Matrix")
  full <- as.matrix(eurodist)
  gaps <- outer(1:21, 1:21, "+") %% 7 == 0
  sparse <- bmds_fit(Matrix::Matrix(full * !gaps, sparse = TRUE), seed = 1)
  expect_identical(sparse$draws, bmds_fit(replace(full, gaps, NA), seed = 1)$draws)
  expect_null(sparse$distance_mean)
})

test_that("text cells are censored", {
  table <- as.data.frame(noisy(1))
  table[1, 2] <- table[2, 1] <- "<4.5"
  table[3, 4] <- table[4, 3] <- NA
  drawn(shepard <- plot(bmds_fit(table, seed = 1), "shepard"))
  pair <- subset(shepard$pairs, first == "A" & second == "B")
  expect_equal(c(pair$observed, pair$censored), c(4.5, -1))
  expect_equal(nrow(shepard$pairs), 27)
  expect_error(bayesian_mds(table), "must hold numbers")
})

test_that("a community table takes vegan's name for its metric", {
  skip_if_not_installed("vegan")
  data(dune, package = "vegan", envir = environment())
  fit <- bmds_fit(dune, metric = "bray", seed = 1)
  drawn(shepard <- plot(fit, "shepard"))
  expect_equal(sort(shepard$pairs$observed), sort(vegan::vegdist(dune)))
  expect_equal(labels(bmds_fit(`rownames<-`(dune, NULL), metric = "bray", seed = 1)), paste(1:20))
  expect_error(bmds_fit(dune), "metric")
  expect_error(bmds_fit(dist(dune), metric = "bray"), "needs no metric")
})

test_that("a rollcall is read by its own codes, and votes may be words", {
  skip_if_not_installed("pscl")
  yea <- points %*% rbind(cos(1:60), sin(1:60)) > rep(2 * sin(7 * 1:60), each = 8)
  codes <- replace(ifelse(yea, 2, 1), 1:3, 7)
  rollcall <- pscl::rollcall(codes, yea = 2, nay = 1, missing = 7, legis.names = LETTERS[1:8])
  words <- replace(ifelse(yea, "yes", "no"), 1:3, NA)
  fit <- bmds_fit(rollcall, seed = 1)
  expect_identical(bmds_fit(words, metric = "votes", seed = 1)$draws, fit$draws)
  frame <- bmds_fit(data.frame(words, row.names = NULL), metric = "votes", seed = 1)
  expect_equal(labels(frame), paste(1:8))
  expect_identical(bmds_fit(codes, metric = "votes", yea = 2, nay = 1, seed = 1)$draws, fit$draws)
  expect_gt(cor(as.dist(fit$distance_mean), dist(points)), 0.8)
})

test_that("raters come as a list or an array, and their stretches are found", {
  stretches <- c(a = 0.5, b = 0.7, c = 1, d = 1.4, e = 2)
  ratings <- lapply(stretches, function(by) {
    dist(points %*% diag(c(by, 1 / by))) * as.dist(noisy(by) / distances)
  })
  fit <- bmds_fit(ratings, seed = 1)
  expect_identical(bmds_fit(simplify2array(lapply(ratings, as.matrix)), seed = 1)$draws, fit$draws)
  raters <- bmds_raters(fit)
  expect_equal(abs(cor(raters$table$D1 / raters$table$D2, stretches, method = "spearman")), 1)
  expect_setequal(drawn_text(plot(raters)), names(stretches))
})

test_that("two dimensions are chosen for points in a plane", {
  set.seed(1)
  D <- dist(ideal_points[1:20, ]) * rlnorm(190, sdlog = 0.1)
  # The rule allows two standard errors, so about one split in thirty chooses three.
  choices <- replicate(5, bmds_choose_dims(D, 1:3), simplify = FALSE)
  right <- Filter(function(choice) choice$best == 2, choices)
  expect_gte(length(right), 3)
  choice <- right[[1]]
  expect_output(print(choice), "n_dims = 2")
  expect_equal(drawn(plot(choice))$C_segments[[1]], 1:3)
})
