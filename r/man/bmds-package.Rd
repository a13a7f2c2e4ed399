\name{bmds-package}
\alias{bmds-package}
\alias{bmds}
\docType{package}
\title{Bayesian Multidimensional Scaling}
\description{
  \code{\link{BMDS}} and \code{\link{bayesian_mds}} map objects from their similarities or
  dissimilarities. The Python package \verb{bayesian-mds} does the work; JAGS is not needed.
}
\section{Pointing R at the Python package}{
  In a clone of the repository, install the Python package:
  \preformatted{python3 -m venv .venv
.venv/bin/pip install .}
  Then name that Python in \file{~/.Renviron}, and restart R:
  \preformatted{RETICULATE_PYTHON=/path/to/clone/.venv/bin/python}
  On Windows the programs are in \file{.venv/Scripts}. For one session, set the variable with
  \code{Sys.setenv} before anything uses Python. \code{reticulate::py_config()} shows the Python
  in use.

  The package named \verb{bmds} on PyPI is unrelated.
}
\section{Errors and warnings}{
  Python's errors and warnings arrive as R conditions that carry the name of the Python class,
  such as \code{"ValueError"} or \code{"ConvergenceWarning"}.
}
\references{
  Bakker, R. and Poole, K. T. (2013). Bayesian metric multidimensional scaling.
  \emph{Political Analysis}, 21(1), 125--140.
}
