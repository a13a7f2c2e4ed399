# Extracted from test-bayesunfold.R:39

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "bmds", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
input <- rbind(thermometers, c(50, 60, 998, -1, 40, 30, 20, 10))
input[1, 1] <- 100
input[2, 2] <- 999
set.seed(-1)
result <- bayesunfold(input, 2, 1000, 200, 0.8, "random")

# test -------------------------------------------------------------------------
turned <- bmds_orient(result, right = "C")
frame <- turned$rotated
expect_named(which.max(frame$stimuli$mean[, 1]), "C")
