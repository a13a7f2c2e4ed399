# Calling the Python package, and handing it R's data.

python_package <- function() {
  module <- tryCatch(import_installed("bmds"), error = identity)
  if (inherits(module, "error")) {
    cause <- conditionMessage(module)
  } else if (reticulate::py_has_attr(module, "bayesian_mds")) {
    return(module)
  } else {
    cause <- "The module named bmds in this Python belongs to another package."
  }
  stop(
    "Cannot load the Python package bayesian-mds. Install it with `pip install .` in a clone ",
    "of its repository. Then restart R and, before anything else, name that Python with\n",
    '  Sys.setenv(RETICULATE_PYTHON = "/path/to/python")\n', cause,
    call. = FALSE
  )
}

# Python looks in the working directory too, where a folder of that name could hide the package.
import_installed <- function(name) {
  reticulate::py_config() # starts Python, whose own path may be relative
  previous <- setwd(tempdir())
  on.exit(setwd(previous))
  reticulate::import(name, convert = FALSE)
}

# Python's errors and warnings become R's, with the name of their Python class among their classes.
call_python <- function(name, ...) {
  fun <- python_package()[[name]]
  arguments <- list(...) # here, so that R's own errors are not passed through Python
  recorder <- reticulate::import("warnings", convert = FALSE)$catch_warnings(record = TRUE)
  recorded <- recorder$`__enter__`()
  result <- tryCatch(
    do.call(fun, arguments),
    python.builtin.Exception = function(e) stop(errorCondition(text_of(e), class = class_of(e))),
    finally = recorder$`__exit__`(NULL, NULL, NULL)
  )
  for (record in reticulate::iterate(recorded, simplify = FALSE)) {
    warning(warningCondition(text_of(record$message), class = class_of(record$message)))
  }
  result
}

text_of <- function(exception) reticulate::import_builtins()$str(exception)

class_of <- function(exception) reticulate::import_builtins()$type(exception)$`__name__`

field <- function(object, name) reticulate::py_to_r(reticulate::py_get_attr(object, name))

# Any matrix, data frame, dist or vector as a plain array of doubles.
as_numbers <- function(x, name) {
  if (inherits(x, "dist")) {
    labels <- attr(x, "Labels")
    x <- as.matrix(x)
    if (is.null(labels)) x <- unname(x)
  }
  if (is.data.frame(x)) {
    for (column in names(Filter(Negate(holds_numbers), x))) {
      stop(sprintf(
        "%s must hold numbers, but column '%s' does not. If it holds labels, make them row names.",
        name, column
      ), call. = FALSE)
    }
  }
  if (length(dim(x)) == 2) x <- as.matrix(x)
  if (!holds_numbers(x)) stop(name, " must hold numbers.", call. = FALSE)
  values <- as.double(x)
  values[is.na(values)] <- NaN # R's NA is a signalling NaN, about which NumPy warns
  if (is.null(dim(x))) array(values) else array(values, dim(x), unname(dimnames(x)))
}

holds_numbers <- function(x) is.numeric(x) || is.logical(x)

# Names go as lists of text, so that "007" and "1984" stay labels.
data_frame <- function(x, rows, columns = NULL) {
  as_text <- function(names) if (!is.null(names)) as.list(paste(names))
  pandas <- reticulate::import("pandas", convert = FALSE)
  pandas$DataFrame(unname(x), index = as_text(rows), columns = as_text(columns))
}

# Objects by objects. Names on one side serve for both, and R's row numbers are not names.
python_square <- function(x) {
  if (!is.matrix(x) || nrow(x) != ncol(x) || is.null(unlist(dimnames(x)))) {
    return(unname(x))
  }
  rows <- rownames(x)
  columns <- if (is.null(colnames(x))) rows else colnames(x)
  numbered <- identical(rows, as.character(seq_len(nrow(x)))) && !setequal(rows, columns)
  data_frame(x, if (is.null(rows) || numbered) columns else rows, columns)
}

# Objects by dimensions.
python_coordinates <- function(x, name) {
  x <- as_numbers(x, name)
  if (is.matrix(x) && !is.null(rownames(x))) data_frame(x, rownames(x)) else unname(x)
}

seed_or_random <- function(seed) if (is.null(seed)) sample.int(.Machine$integer.max, 1) else seed
