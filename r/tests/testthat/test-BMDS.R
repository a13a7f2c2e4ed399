result <- pinned_fit(n.chains = 3, n.adapt = 2000, quiet = TRUE)
plain <- pinned_fit()

test_that("zhat is an mcmc.list that coda can use", {
  expect_s3_class(result$zhat, "mcmc.list")
  expect_equal(c(nchain(result$zhat), niter(result$zhat), start(result$zhat)), c(3, 300, 2001))
  expect_equal(varnames(result$zhat), sprintf("z[%d,%d]", rep(1:8, 2), rep(1:2, each = 8)))
  expect_equal(dim(do.call(rbind, result$zhat)), c(900, 16))
  expect_true(is.finite(geweke.diag(result$zhat)[[1]]$z[["z[3,1]"]]))
  pdf(NULL)
  on.exit(dev.off())
  expect_no_error(traceplot(result$zhat))
})

test_that("zhat.ci is coda's summary of zhat, and finds the map", {
  table <- result$zhat.ci
  by_coda <- summary(result$zhat)
  expect_identical(class(table), "data.frame")
  expect_named(table, c("stimulus", "idealpt", "sd", "lower", "upper"))
  expect_equal(table$stimulus, paste0(LETTERS[1:8], rep(c(" D1", " D2"), each = 8)))
  expect_equal(
    unname(as.matrix(table[-1])),
    unname(cbind(by_coda$statistics[, 1:2], by_coda$quantiles[, c(1, 5)]))
  )
  expect_true(all(table$lower <= c(points) & c(points) <= table$upper))
  expect_true(result$converged)
})

test_that("R's seed fixes the result", {
  expect_identical(pinned_fit(), plain)
  next_in_stream <- BMDS(similarities, c(2, 3), c(8, 5), pins, n.sample = 300)
  expect_false(identical(next_in_stream$zhat, plain$zhat))
})

test_that("data frames and names give the same fit as matrices and numbers", {
  z <- data.frame(pins, row.names = LETTERS[1:8])[8:1, ]
  frame <- data.frame(similarities, row.names = NULL)
  expect_identical(c(pinned_fit(frame, c("B", "C"), factor(c("H", "E")), z)), c(plain))
  expect_equal(pinned_fit(unname(similarities))$zhat.ci$stimulus[1], "1 D1")
})

test_that("a number is a position even where the names look like numbers", {
  dimnames(similarities) <- list(8:1, 8:1)
  expect_identical(pinned_fit(similarities)$zhat, plain$zhat)
  expect_identical(pinned_fit(similarities, c("7", "6"))$zhat, plain$zhat)
})

test_that("NA leaves out one pair, or skips one sign", {
  similarities[3, 4] <- similarities[4, 3] <- NA
  table <- expect_no_warning(pinned_fit(similarities, c(NA, 3), 8))$zhat.ci
  expect_true(all(table$lower <= c(points) & c(points) <= table$upper))
  expect_lt(max(table$sd), 4)
})

test_that("inits may be a list, a list for each chain, or a function", {
  start <- list(z = points, tau = 2, .RNG.name = "base::Wichmann-Hill", .RNG.seed = 3)
  shared <- pinned_fit(inits = start)
  expect_false(identical(shared$zhat, plain$zhat))
  expect_identical(pinned_fit(inits = list(start, start), seed = 99), shared)
  expect_identical(pinned_fit(inits = function(chain) start), shared)
  expect_error(pinned_fit(inits = function() list(z = -points)), "inits starts 'B'")
})

test_that("fname receives the JAGS model", {
  file <- tempfile()
  pinned_fit(fname = file)
  expect_match(readLines(file), "model *\\{", all = FALSE)
})

test_that("one draw of a map in one dimension keeps its shape", {
  z <- matrix(c(0, rep(NA, 7)))
  expect_warning(one <- pinned_fit(similarities, 2, 8, z, n.sample = 1), "too few")
  expect_equal(dim(one$zhat[[2]]), c(1, 8))
})

test_that("Python's errors and warnings are R's", {
  expect_error(pinned_fit(distances), "^data looks like dissimilarities", class = "ValueError")
  expect_error(pinned_fit(negStims = 2), "both name 'B'")
  expect_error(pinned_fit(thin = 2), "thin", class = "TypeError")
  for (again in 1:2) expect_warning(pinned_fit(posStims = 2, negStims = NULL), "free to flip")
})
