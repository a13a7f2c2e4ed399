# Python's messages mark the options, functions and values that they name. These are R's for them.

EVERYWHERE <- c(
  "NaN" = "NA",
  "None" = "NULL",
  "True" = "TRUE",
  "False" = "FALSE",
  "scipy.spatial.distance.pdist" = "dist()",
  "from_similarities" = "max(x) - x",
  "Pairs" = "a sparse Matrix in bmds_fit()",
  "read_dissimilarities" = "read.csv()",
  "read_votes" = "pscl::readKH()",
  "from_votes" = 'bmds_fit(votes, metric = "votes")',
  "bmds.fit" = "bmds_fit()",
  "bayesian_mds" = "bayesian_mds()",
  "bayesian_unfolding" = "bayesunfold()",
  "choose_dims" = "bmds_choose_dims()",
  "new_rows" = "newdata"
)

# By the R function that was called, or that made the result.
DIALECTS <- list(
  bmds_fit = c(D = "data"),
  BMDS = c(
    n_sample = "n.sample", n_samples = "n.sample", n_chains = "n.chains", chains = "n.chains",
    n_adapt = "n.adapt", S = "data"
  ),
  bayesunfold = c(
    P = "input", n_dims = "dims", n_samples = "nsamp", burn_in = "burnin", level = "cred.level"
  )
)

speller <- function(dialect = NULL) {
  words <- c(unlist(unname(DIALECTS[dialect])), EVERYWHERE)
  spell <- function(name, ...) {
    if (name %in% names(words)) name <- words[[name]]
    if (...length()) paste(name, "=", deparse1(..1, control = NULL)) else name
  }
  python_bridge()$spelling(reticulate::r_to_py(spell, convert = TRUE))
}

refuse <- function(...) stop(errorCondition(paste0(...), class = c("InputError", "ValueError")))
