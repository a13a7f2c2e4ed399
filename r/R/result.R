# A result is the list that the original function returns. It also carries the bytes of Python's
# saved fit, from which every method works, in this session or a later one.

new_result <- function(fields, fit, class) {
  file <- tempfile()
  on.exit(unlink(file))
  call_python(fit$save, file)
  # Whoever reads a reference to the namespace loads it, and so finds the methods.
  saved <- structure(
    list(bytes = readBin(file, "raw", file.size(file)), home = topenv()),
    class = "bmds_saved"
  )
  session$last <- list(bytes = saved$bytes, fit = fit)
  structure(fields, saved = saved, class = unique(c(class, "bmds_fit", "list")))
}

print.bmds_saved <- function(x, ...) {
  cat("<a saved fit of", format(length(x$bytes), big.mark = ","), "bytes>\n")
  invisible(x)
}

saved_bytes <- function(x) {
  saved <- attr(x, "saved", exact = TRUE)
  if (!inherits(saved, "bmds_saved")) {
    refuse("Expected a whole result of bmds_fit(), bayesian_mds(), BMDS() or bayesunfold().")
  }
  saved$bytes
}

bmds_python <- function(x) {
  bytes <- saved_bytes(x)
  if (!identical(bytes, session$last$bytes)) {
    file <- tempfile()
    on.exit(unlink(file))
    writeBin(bytes, file)
    session$last <- list(bytes = bytes, fit = call_python(python_package()$load, file))
  }
  session$last$fit
}

# The Fit of all objects. An unfolding's has the stimuli, and then the respondents.
python_fit <- function(x) if (inherits(x, "bayesunfold")) bmds_python(x)$fit else bmds_python(x)

ask <- function(x, method, ..., of = python_fit(x)) {
  call_python(reticulate::py_get_attr(of, method), ..., dialect = class(x)[1])
}

labels.bmds_fit <- function(object, ...) field(python_fit(object), "labels")

bmds_save <- function(x, file) invisible(from_python(ask(x, "save", file, of = bmds_python(x))))

bmds_load <- function(file) {
  fit <- call_python(python_package()$load, file)
  if (reticulate::py_has_attr(fit, "stimuli")) unfolding_result(fit) else map_result(fit)
}

# The fields of bayesian_mds. A sparse map may have too many objects for a table of all distances.
map_result <- function(fit, class = NULL, named = TRUE, distances = TRUE) {
  result <- fields(fit, c(
    "positions", "positions_sd", if (distances) "distance_mean", "sigma", "tau", "draws",
    "n_samples", "engine", "converged"
  ))
  if (named) {
    labels <- field(fit, "labels")
    rownames(result$positions) <- rownames(result$positions_sd) <- labels
    if (distances) dimnames(result$distance_mean) <- list(labels, labels)
    dimnames(result$draws) <- list(NULL, labels, NULL)
  }
  new_result(result, fit, class)
}

# Python shows its bar on a terminal. RStudio's console is not one, but somebody is watching.
watched <- function() if (interactive() && !isatty(stderr())) TRUE else "auto"
