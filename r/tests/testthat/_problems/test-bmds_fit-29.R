# Extracted from test-bmds_fit.R:29

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "bmds", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
noisy <- function(k) distances * exp(0.1 * sin(k * outer(1:8, 1:8)))

# test -------------------------------------------------------------------------
table <- as.data.frame(noisy(1))
table[1, 2] <- table[2, 1] <- "<4.5"
table[3, 4] <- table[4, 3] <- NA
drawn(shepard <- plot(bmds_fit(table, seed = 1), "shepard"))
expect_equal(shepard$pairs$observed[shepard$pairs$censored != 0], 4.5)
