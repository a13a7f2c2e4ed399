# Extracted from test-analyses.R:28

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "bmds", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
side <- rep(c("west", "east"), each = 10)
cloud <- cbind(cos(2.4 * 1:20), sin(2.4 * 1:20)) * sqrt(1:10) / 2
cloud[, 1] <- cloud[, 1] + ifelse(side == "west", -6, 6)
rownames(cloud) <- letters[1:20]
precise <- function(cloud) bayesian_mds(dist(cloud), tau_max = 400)
fit <- bmds_match(precise(cloud), cloud[20:1, ])

# test -------------------------------------------------------------------------
set.seed(1)
blocs <- bmds_blocs(fit)
