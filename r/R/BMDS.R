BMDS <- function(data, posStims, negStims, z, fname = NULL, n.sample = 2500, n.chains = 2,
                 n.adapt = 10000, inits = NULL, quiet = FALSE, seed = NULL, ...) {
  data <- as_numbers(data, "data")
  # asmcjr names the stimuli after the columns.
  if (is.matrix(data) && !is.null(colnames(data)) && !any(rownames(data) %in% colnames(data))) {
    rownames(data) <- NULL
  }
  result <- call_python(
    python_package()$BMDS, python_square(data), python_stimuli(posStims), python_stimuli(negStims),
    python_coordinates(z, "z"), fname, n.sample, n.chains, n.adapt,
    python_inits(inits, n.chains), python_seed(seed), ...,
    progress = if (quiet) FALSE else watched(), dialect = "BMDS"
  )
  columns <- field(result, "columns")
  chains <- lapply(seq_len(n.chains), function(chain) {
    draws <- reticulate::py_to_r(reticulate::py_get_item(result$zhat, chain - 1L))
    dimnames(draws) <- list(NULL, columns)
    mcmc(draws, start = n.adapt + 1)
  })
  original <- list(zhat = mcmc.list(chains), zhat.ci = field(result, "zhat_ci"))
  new_result(c(original, fields(result, c("tau", "converged"))), result$fit, "BMDS")
}

python_stimuli <- function(stimuli) {
  lapply(unname(as.vector(stimuli)), function(one) if (!anyNA(one)) one)
}

# The three forms that rjags takes: a list of values, one such list for each chain, or a function.
python_inits <- function(inits, n.chains) {
  if (is.function(inits)) {
    takes_chain <- "chain" %in% names(formals(inits))
    inits <- lapply(seq_len(n.chains), function(k) if (takes_chain) inits(chain = k) else inits())
  }
  if (length(inits) == 0) {
    return(NULL)
  }
  one_chain <- function(values) {
    if (!is.list(values) || is.data.frame(values)) values <- list(z = values)
    if (!is.null(values[["z"]])) values[["z"]] <- python_coordinates(values[["z"]], "z in inits")
    if (!is.null(values[[".RNG.seed"]])) values$.RNG.seed <- python_seed(values$.RNG.seed)
    reticulate::py_dict(as.list(names(values)), unname(values))
  }
  if (is.list(inits) && is.null(names(inits))) lapply(inits, one_chain) else one_chain(inits)
}
