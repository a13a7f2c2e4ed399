# Extracted from test-BMDS.R:38

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "bmds", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
result <- pinned_fit(n.chains = 3, n.adapt = 2000, quiet = TRUE)
plain <- pinned_fit()

# test -------------------------------------------------------------------------
z <- data.frame(pins, row.names = LETTERS[1:8])[8:1, ]
frame <- data.frame(similarities, row.names = NULL)
expect_identical(pinned_fit(frame, c("B", "C"), factor(c("H", "E")), z), plain)
