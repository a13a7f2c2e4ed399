# Starting Python, and calling the copy of the Python package that this one carries.

session <- new.env(parent = emptyenv())

python_folder <- function() system.file("python", package = "bmds")

# The Python package's own list of what it needs.
python_needs <- function() {
  lines <- readLines(file.path(python_folder(), "setup.cfg"))
  after <- lines[-seq_len(match("install_requires =", lines))]
  list(
    packages = trimws(after[cumall(startsWith(after, " "))]),
    version = sub("^python_requires = ", "", grep("^python_requires", lines, value = TRUE))
  )
}

cumall <- function(x) cumsum(!x) == 0

.onLoad <- function(libname, pkgname) {
  needs <- python_needs()
  if (reticulate::py_available()) {
    # A running Python can gain packages, but reticulate refuses new bounds on those that it has.
    name_of <- function(packages) sub("[^[:alnum:]._-].*", "", packages)
    known <- name_of(needs$packages) %in% name_of(reticulate::py_require()$packages)
    needs$packages <- needs$packages[!known]
  }
  reticulate::py_require(needs$packages, needs$version)
}

python_package <- function() {
  if (is.null(session$package)) {
    reticulate::py_config() # outside the handler: reticulate explains its own failures
    module <- reticulate::import_from_path("bmds", python_folder(), convert = FALSE)
    home <- dirname(paste(reticulate::py_get_attr(module, "__file__", silent = TRUE)))
    if (!identical(normalizePath(home), normalizePath(file.path(python_folder(), "bmds")))) {
      stop("Another Python module named bmds is already loaded. Restart R.", call. = FALSE)
    }
    session$bridge <- tryCatch(
      {
        module$bayesian_mds # names load on first use, and with them what they need
        reticulate::import("pandas", convert = FALSE)
        reticulate::import("bmds.r_bridge", convert = FALSE)
      },
      error = unfit_python
    )
    session$package <- module
  }
  session$package
}

python_bridge <- function() {
  python_package()
  session$bridge
}

unfit_python <- function(error) {
  needs <- python_needs()
  python <- reticulate::py_exe()
  stop(
    "bmds cannot run in ", python, " (", sub("\n.*", "", conditionMessage(error)), ").\n",
    "Restart R, and before anything else let reticulate set up a Python:\n",
    '  Sys.setenv(RETICULATE_PYTHON = "managed")\n',
    "Or, if this is Python ", needs$version, ", give it what bmds needs:\n  ",
    shQuote(python), " -m pip install ", paste0('"', needs$packages, '"', collapse = " "),
    call. = FALSE
  )
}

# Calls a Python function, whose errors and warnings become R's, in the words of `dialect`.
call_python <- function(fun, ..., dialect = NULL) {
  given <- list(...)
  if (any(vapply(given, identical, TRUE, NA))) refuse("No option can be NA.") # Python reads True
  named <- nzchar(names(given) %||% character(length(given)))
  options <- reticulate::py_dict(as.list(names(given)[named]), unname(given[named]))
  outcome <- python_bridge()$attempt(fun, unname(given[!named]), options, speller(dialect))
  for (problem in reticulate::py_to_r(outcome[[1]])) {
    condition <- structure(list(message = problem$message, call = NULL), class = problem$class)
    if (inherits(condition, "error")) stop(condition) else warning(condition)
  }
  outcome[[0]]
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x
