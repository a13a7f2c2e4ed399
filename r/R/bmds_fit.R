bmds_fit <- function(data, n_dims = 2, metric = NULL, ...) {
  fit <- call_on_data("fit", data, metric, n_dims = n_dims, ...)
  map_result(fit, distances = !inherits(data, "sparseMatrix"))
}

bmds_choose_dims <- function(data, dims = 1:5, metric = NULL, ...) {
  choice <- call_on_data("choose_dims", data, metric, dims = as.list(dims), ...)
  new_answer(choice, "bmds_dims", c("best", "converged"))
}

# The names that dist() and vegdist() give to SciPy's metrics, where the formula is the same.
METRICS <- c(bray = "braycurtis", manhattan = "cityblock", maximum = "chebyshev")

call_on_data <- function(fun, data, metric, ..., weights = NULL, seed = NULL, progress = NULL,
                         yea = NULL, nay = NULL, min_shared = NULL) {
  voting <- Filter(length, list(yea = yea, nay = nay, min_shared = min_shared))
  if (inherits(data, "rollcall")) {
    voting <- utils::modifyList(data$codes[c("yea", "nay")], voting)
    data <- data$votes
    metric <- metric %||% "votes"
  }
  if (!is.null(metric) && !(is.character(metric) && length(metric) == 1)) {
    refuse('metric must be a name, such as "bray". For a formula of your own, give a dist.')
  }
  if (!is.null(metric) && (inherits(data, "dist") || is_raters(data))) {
    refuse("data holds dissimilarities already, so it needs no metric.")
  }
  if (identical(metric, "votes")) {
    data <- do.call(call_python, c(python_package()$as_ballots, python_cells(data), voting))
  } else if (length(voting)) {
    refuse(names(voting)[1], ' goes with metric = "votes".')
  } else {
    data <- if (is.null(metric)) python_matrices(data, "data") else python_table(data, "data")
  }
  call_python(
    python_package()[[fun]], data, ...,
    metric = if (isTRUE(metric %in% names(METRICS))) METRICS[[metric]] else metric,
    weights = python_weights(weights), seed = python_seed(seed),
    progress = progress %||% watched(), dialect = "bmds_fit"
  )
}

is_raters <- function(data) is.list(data) && !is.data.frame(data) || length(dim(data)) == 3

# One matrix of dissimilarities, or one for each rater.
python_matrices <- function(data, name) {
  if (length(dim(data)) == 3) {
    if (nrow(data) != ncol(data)) refuse(name, " must be an array of objects by objects by raters.")
    data <- asplit(data, 3)
  }
  if (!is_raters(data)) {
    return(python_dissimilarities(data, name))
  }
  matrices <- lapply(unname(data), python_dissimilarities, paste("Each rater's matrix in", name))
  raters <- names(data)
  if (is.null(raters)) {
    return(matrices)
  }
  raters <- make.unique(ifelse(nzchar(raters), raters, seq_along(raters)))
  reticulate::py_dict(as.list(raters), matrices)
}

python_dissimilarities <- function(x, name) {
  if (inherits(x, "sparseMatrix")) {
    cells <- Matrix::mat2triplet(x, uniqT = TRUE)
    labels <- rownames(x) %||% colnames(x) %||% seq_len(nrow(x))
    return(call_python(
      python_package()$Pairs, array(cells$i - 1L), array(cells$j - 1L), array(doubles(cells$x)),
      labels = python_labels(labels)
    ))
  }
  python_square(if (has_bounds(x)) as_text(x) else as_numbers(x, name))
}

# Censored cells, such as "<0.01", which Python reads.
has_bounds <- function(x) {
  text <- if (is.data.frame(x)) unlist(Filter(is.character, x)) else if (is.character(x)) x
  any(grepl("^ *[<>\u2264\u2265]", text))
}

# as.matrix would round a data frame's numbers to seven digits.
as_text <- function(x) {
  if (is.data.frame(x)) x[] <- lapply(x, as.character)
  x <- as.matrix(x)
  replace(x, is.na(x), "NaN")
}

# A table whose cells may be words.
python_cells <- function(x) {
  if (length(dim(x)) != 2) refuse("data must be a table, with a row for each object.")
  if (is.data.frame(x)) {
    return(python_frame(x)$set_axis(python_labels(rownames(x))))
  }
  cells <- if (holds_numbers(x)) as_numbers(x, "data") else replace(x, is.na(x), "")
  data_frame(cells, rownames(x) %||% seq_len(nrow(x)), colnames(x) %||% seq_len(ncol(x)))
}
