\name{bmds_save}
\alias{bmds_save}
\alias{bmds_load}
\alias{bmds_python}
\title{Exchange Fits with Python}
\description{
  \code{bmds_save} and \code{bmds_load} write and read the files of the Python package and its
  command line. Within R, \code{saveRDS} is enough. \code{bmds_python} gives the Python object
  itself, for whatever has no R function.
}
\usage{
bmds_save(x, file)
bmds_load(file)
bmds_python(x)
}
\arguments{
  \item{x}{A result.}
  \item{file}{A path.}
}
\value{\code{bmds_load} returns a result like that of \code{\link{bmds_fit}} or
  \code{\link{bayesunfold}}. \code{bmds_python} returns a \pkg{reticulate} object, which lasts for
  this session only.}
\examples{
file <- tempfile(fileext = ".bmds")
bmds_save(bayesian_mds(eurodist), file)
bmds_python(bmds_load(file))$worst_fitting(3)
}
