library(testthat)
library(bmds)

test_check("bmds")
