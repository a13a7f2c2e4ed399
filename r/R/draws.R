# The draws, for coda and posterior.

# Draws by objects by dimensions, as a column for each coordinate: all of dimension 1 come first.
flat_draws <- function(object, attribute, name = "z") {
  draws <- reticulate::py_to_r(reticulate::py_get_attr(object, attribute))
  size <- dim(draws)
  columns <- sprintf("%s[%d,%d]", name, seq_len(size[2]), rep(seq_len(size[3]), each = size[2]))
  dim(draws) <- c(size[1], length(columns)) # in place: the draws may be large
  dimnames(draws) <- list(NULL, columns)
  draws
}

all_draws <- function(x) {
  fit <- python_fit(x)
  parameters <- field(fit, "parameters")
  columns <- lapply(names(parameters), function(name) {
    draws <- as.matrix(parameters[[name]])
    colnames(draws) <- if (ncol(draws) > 1) sprintf("%s[%d]", name, seq_len(ncol(draws))) else name
    draws
  })
  do.call(cbind, c(list(flat_draws(fit, "draws")), columns))
}

as.mcmc.bmds_fit <- function(x, ...) mcmc(all_draws(x))

# The chains are stored one after another. The first may be a draw longer, which coda forbids.
as.mcmc.list.bmds_fit <- function(x, ...) {
  draws <- all_draws(x)
  chains <- field(python_fit(x), "chains")
  rows <- split(seq_len(nrow(draws)), sort(rep_len(seq_len(chains), nrow(draws))))
  kept <- lapply(unname(rows), utils::tail, nrow(draws) %/% chains)
  mcmc.list(lapply(kept, function(own) mcmc(draws[own, , drop = FALSE])))
}

as_draws.bmds_fit <- function(x, ...) posterior::as_draws_array(as.mcmc.list(x))
