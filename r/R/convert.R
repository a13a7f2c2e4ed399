# R's data for Python, and Python's for R.

# Any matrix, data frame, dist or vector as a plain array of doubles.
as_numbers <- function(x, name) {
  if (inherits(x, "dist")) x <- dist_as_matrix(x)
  if (is.data.frame(x)) {
    for (column in names(Filter(Negate(holds_numbers), x))) {
      refuse(
        name, " must hold numbers, but column '", column, "' does not. If it holds labels, make ",
        "them row names."
      )
    }
  }
  if (length(dim(x)) == 2) x <- as.matrix(x)
  if (!holds_numbers(x)) refuse(name, " must hold numbers.")
  values <- doubles(x)
  if (is.null(dim(x))) array(values) else array(values, dim(x), unname(dimnames(x)))
}

dist_as_matrix <- function(x) if (is.null(attr(x, "Labels"))) unname(as.matrix(x)) else as.matrix(x)

holds_numbers <- function(x) is.numeric(x) || is.logical(x)

doubles <- function(x) {
  values <- as.double(x)
  if (anyNA(values)) values[is.na(values)] <- NaN # NumPy warns about R's NA, a signalling NaN
  values
}

pandas <- function() {
  python_package()
  reticulate::import("pandas", convert = FALSE)
}

# Names go as lists of text, so that "007" and "1984" stay labels.
python_labels <- function(names) if (!is.null(names)) as.list(paste(names))

data_frame <- function(x, rows, columns = NULL) {
  pandas()$DataFrame(unname(x), index = python_labels(rows), columns = python_labels(columns))
}

# Objects by objects. Names on one side serve for both, and R's row numbers are not names.
python_square <- function(x) {
  if (!is.matrix(x) || nrow(x) != ncol(x) || is.null(unlist(dimnames(x)))) {
    return(unname(x))
  }
  rows <- rownames(x)
  columns <- colnames(x) %||% rows
  numbered <- identical(rows, as.character(seq_len(nrow(x)))) && !setequal(rows, columns)
  data_frame(x, if (is.null(rows) || numbered) columns else rows, columns)
}

# Objects by species, stimuli or other objects. Rows with no names count from 1, unlike pandas'.
python_table <- function(x, name) {
  x <- as_numbers(x, name)
  if (!is.matrix(x) || is.null(unlist(dimnames(x)))) {
    return(unname(x))
  }
  data_frame(x, rownames(x) %||% seq_len(nrow(x)), colnames(x))
}

# Objects by dimensions: matched by name if the rows have names, and otherwise in order.
python_coordinates <- function(x, name) {
  x <- as_numbers(x, name)
  if (is.matrix(x) && !is.null(rownames(x))) data_frame(x, rownames(x)) else unname(x)
}

# Any whole number will do, as for set.seed. Python's seeds are not negative.
python_seed <- function(seed) {
  if (is.null(seed)) {
    return(sample.int(.Machine$integer.max, 1))
  }
  if (!is.numeric(seed) || length(seed) != 1 || !is.finite(seed) || seed != round(seed)) {
    refuse("seed must be a whole number or NULL, not ", deparse1(seed), ".")
  }
  if (seed < 0) seed %% 2^32 else seed
}

# Objects given by name, by position counting from 1, or by TRUE and FALSE, as their labels.
find_objects <- function(objects, labels, name) {
  if (is.logical(objects) && length(objects) == length(labels)) objects <- which(objects)
  if (!is.numeric(objects)) {
    return(as.character(objects))
  }
  if (!all(objects %in% seq_along(labels))) {
    refuse(name, " must hold names, or positions from 1 to ", length(labels), ".")
  }
  labels[objects]
}

known_positions <- function(objects, labels, name) {
  objects <- find_objects(objects, labels, name)
  for (unknown in setdiff(objects, labels)) refuse(name, " has the unknown name '", unknown, "'.")
  match(objects, labels)
}

# A DataFrame becomes a data frame, and a Series a named vector.
from_python <- function(x) {
  if (!inherits(x, "pandas.core.generic.NDFrame")) {
    value <- reticulate::py_to_r(x)
    return(if (length(dim(value)) == 1) as.vector(value) else value)
  }
  parts <- reticulate::py_to_r(python_bridge()$columns(x))
  values <- lapply(seq_along(parts$values), function(k) {
    replace(as.vector(unlist(parts$values[[k]]) %||% character()), parts$missing[, k], NA)
  })
  rows <- unlist(parts$rows)
  if (reticulate::py_to_r(x$ndim) == 1) {
    return(stats::setNames(values[[1]], rows))
  }
  table <- list2DF(stats::setNames(values, parts$names))
  if (!is.null(rows)) rownames(table) <- rows
  table
}

# The columns D1, D2, ... of a table, or those with a suffix such as "_lower".
by_dimension <- function(table, suffix = "") {
  as.matrix(table[grep(paste0("^D[0-9]+", suffix, "$"), names(table))])
}

field <- function(object, name) from_python(reticulate::py_get_attr(object, name))

fields <- function(object, names) sapply(names, field, object = object, simplify = FALSE)

# Numbers, or text with None for NA. A factor keeps the order of its levels.
python_column <- function(values) {
  if (is.numeric(values)) {
    return(array(doubles(values)))
  }
  text <- lapply(as.character(values), function(one) if (!is.na(one)) one)
  if (is.factor(values)) pandas()$Categorical(text, as.list(levels(droplevels(values)))) else text
}

# A value for each object: matched by name if it has names, and otherwise in order.
per_object <- function(values) {
  if (!is.atomic(values) || length(dim(values)) > 1) {
    refuse("Give a vector, with a value for each object.")
  }
  pandas()$Series(python_column(values), index = python_labels(names(values)))
}

# A data frame with columns of any kind. Row numbers are names only if `labels` has some of them.
python_frame <- function(x, labels = rownames(x)) {
  columns <- lapply(unname(x), function(one) python_column(if (is.logical(one)) one + 0 else one))
  named <- is.character(attr(x, "row.names")) || any(rownames(x) %in% labels)
  rows <- if (.row_names_info(x) > 0 && named) rownames(x)
  frame <- pandas()$DataFrame(
    reticulate::py_dict(as.list(seq_along(x)), columns),
    index = python_labels(rows)
  )
  frame$set_axis(python_labels(names(x)), axis = 1L)
}
