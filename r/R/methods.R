# What R users expect of any fitted model.

# Only a report that names options has a method for spelling them.
report_of <- function(object, dialect = NULL) {
  if (!reticulate::py_has_attr(object, "report")) {
    return(reticulate::py_str(object))
  }
  from_python(call_python(object$report, speller(dialect)))
}

report <- function(x) report_of(bmds_python(x), class(x)[1])

print.bmds_fit <- function(x, ...) {
  writeLines(report(x))
  invisible(x)
}

summary.bmds_fit <- function(object, level = 0.95, ...) {
  positions <- as.data.frame(object, level = level)
  if (inherits(object, "bayesunfold")) positions <- positions[positions$stimulus, ]
  summary <- list(
    report = report(object), converged = object$converged, level = level,
    positions = positions[startsWith(names(positions), "D")]
  )
  structure(summary, class = "summary.bmds_fit")
}

print.summary.bmds_fit <- function(x, digits = 3, ...) {
  writeLines(c(x$report, "", sprintf("Positions, with %g%% intervals:", 100 * x$level)))
  print(x$positions, digits = digits, ...)
  invisible(x)
}

as.data.frame.bmds_fit <- function(x, row.names = NULL, optional = FALSE, ..., level = 0.95) {
  table <- from_python(ask(x, "summary", level))
  data.frame(object = rownames(table), table, row.names = row.names %||% rownames(table))
}

predict.bmds_fit <- function(object, newdata = NULL, ..., level = 0.95, seed = NULL) {
  if (is.null(newdata)) {
    return(predicted_pairs(object, ...))
  }
  if (is.null(dim(newdata))) newdata <- t(newdata)
  placed <- ask(object, "place", python_table(newdata, "newdata"), ..., seed = python_seed(seed))
  from_python(call_python(placed$summary, level))
}

predicted_pairs <- function(x, i = NULL, j = NULL) {
  labels <- labels(x)
  if (is.null(i) != is.null(j)) refuse("Give both i and j, or neither.")
  predicted <- function(i, j) {
    from_python(ask(x, "predict", find_objects(i, labels, "i"), find_objects(j, labels, "j")))
  }
  if (!is.null(i)) {
    return(predicted(i, j))
  }
  n <- length(labels)
  structure(
    predicted(rep(1:(n - 1), (n - 1):1), sequence((n - 1):1, 2:n)),
    Size = n, Labels = labels, Diag = FALSE, Upper = FALSE, class = "dist"
  )
}

# The markers of plot(), so that vegan's hulls, spiders and arrows land on them.
scores.bmds_fit <- function(x, choices = NULL, display = "sites", ...) {
  if (!any(startsWith("sites", display))) {
    return(NULL)
  }
  points <- field(python_fit(x), "configuration")
  rownames(points) <- labels(x)
  chosen_axes(points, choices)
}

chosen_axes <- function(points, choices) {
  colnames(points) <- paste0("D", seq_len(ncol(points)))
  choices <- choices %||% seq_len(ncol(points))
  points[, choices[choices <= ncol(points)], drop = FALSE]
}
