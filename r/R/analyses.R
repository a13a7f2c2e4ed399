# Questions about a fitted map. Python answers them, and the answers come back as plain tables.

bmds_orient <- function(x, right = NULL, up = NULL, rotate = TRUE) {
  pointer <- function(to, name) {
    if (length(to) > 1) per_object(to) else if (length(to)) find_objects(to, labels(x), name)
  }
  right <- pointer(right, "right")
  up <- pointer(up, "up")
  turned(x, ask(x, "oriented", right, up, rotate = rotate, of = bmds_python(x)))
}

bmds_match <- function(x, target) {
  fitted <- inherits(target, "bmds_fit")
  target <- if (fitted) bmds_python(target) else python_coordinates(target, "target")
  turned(x, ask(x, "matched", target, of = bmds_python(x)))
}

turned <- function(x, fit) {
  if (inherits(x, "bayesunfold")) {
    return(unfolding_result(fit, attr(x, "cred.level"), x$unrotated))
  }
  map_result(fit, class(x)[1], !is.null(rownames(x$positions)), !is.null(x$distance_mean))
}

bmds_ranks <- function(x, dim = 1, level = 0.95) from_python(ask(x, "ranks", dim, level))

bmds_median <- function(x, dim = 1, among = NULL) {
  if (!is.null(among)) among <- as.list(find_objects(among, labels(x), "among"))
  from_python(ask(x, "median_member", dim, among))
}

bmds_distances <- function(x, i, j, level = 0.95) {
  labels <- labels(x)
  i <- find_objects(i, labels, "i")
  from_python(ask(x, "distance_summary", i, find_objects(j, labels, "j"), level))
}

bmds_blocs <- function(x, seed = NULL, together = length(labels(x)) <= 2000) {
  found <- ask(x, "blocs", seed = python_seed(seed))
  blocs <- new_answer(found, "bmds_blocs", c("best", "count", "count_probabilities"), x)
  if (together) blocs$together <- as.matrix(field(found, "together"))
  blocs
}

bmds_groups <- function(x, groups, level = 0.95) {
  answer <- ask(x, "groups", per_object(groups), level)
  structure(new_answer(answer, "bmds_groups", c("gaps", "medians"), x), groups = groups)
}

bmds_arrows <- function(x, covariates, level = 0.95, seed = NULL) {
  if (is.null(dim(covariates))) {
    covariates <- stats::setNames(as.data.frame(covariates), deparse1(substitute(covariates)))
  }
  covariates <- python_frame(as.data.frame(covariates), labels(x))
  table <- from_python(ask(x, "arrows", covariates, level, python_seed(seed)))
  structure(table, class = c("bmds_arrows", class(table)))
}

bmds_compare <- function(a, b, level = 0.95, rescale = TRUE) {
  compare <- python_package()$compare
  answer <- call_python(compare, python_fit(a), python_fit(b), level, rescale = rescale)
  new_answer(answer, "bmds_comparison", c("before", "after", "scale", "widening"))
}

bmds_raters <- function(x, ratings = NULL, level = 0.95) {
  if (!is.null(ratings)) ratings <- python_matrices(ratings, "ratings")
  new_answer(ask(x, "raters", ratings, level), "bmds_raters", c("axes", "configuration"))
}

# `fit` is kept for the answers that are drawn on its map.
new_answer <- function(answer, class, names, fit = NULL) {
  structure(
    fields(answer, c("table", names)),
    report = report_of(answer), fit = fit, class = c(class, "bmds_answer", "list")
  )
}

print.bmds_answer <- function(x, ...) {
  writeLines(attr(x, "report"))
  invisible(x)
}

as.data.frame.bmds_answer <- function(x, ...) as.data.frame(x$table, ...)
