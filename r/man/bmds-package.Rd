\name{bmds-package}
\alias{bmds-package}
\alias{bmds}
\docType{package}
\title{Bayesian Multidimensional Scaling}
\description{
  \code{\link{bmds_fit}} gives the best map that it can, with uncertainty. \code{\link{BMDS}},
  \code{\link{bayesunfold}} and \code{\link{bayesian_mds}} take the place of the functions of those
  names. \code{vignette("bmds")} goes from data to figure.
}
\section{Python}{
  The package carries its own Python source. On first use \pkg{reticulate} downloads a Python and
  the libraries that it needs, and the sampler is compiled. Later sessions reuse all three.

  A Python that you name, as with the environment variable \env{RETICULATE_PYTHON}, is used
  instead. If it lacks a library, the error gives the command that installs it. Do not install
  \verb{bmds} from PyPI: that is an unrelated package.
}
\section{Errors and warnings}{
  They are R conditions that carry the names of Python's classes, such as \code{"ValueError"} or
  \code{"ConvergenceWarning"}.
}
\references{
  Bakker, R. and Poole, K. T. (2013). Bayesian metric multidimensional scaling.
  \emph{Political Analysis}, 21(1), 125--140.
}
