\name{bmds_orient}
\alias{bmds_orient}
\alias{bmds_match}
\title{Turn a Map}
\description{
  The data fix only distances, so a map may be turned, flipped and shifted at will. These functions
  move all draws together, and never rescale. The pins of \code{\link{BMDS}} forbid it.
}
\usage{
bmds_orient(x, right = NULL, up = NULL, rotate = TRUE)
bmds_match(x, target)
}
\arguments{
  \item{x}{A result.}
  \item{right, up}{The object to lie due right (up) of the centre, by name or position. Or a number
    for each object, which is to rise in that direction. With both, \code{up} only chooses which
    side is on top.}
  \item{rotate}{\code{FALSE} keeps the axes, and only flips them.}
  \item{target}{Another result, or a matrix of coordinates. One with row names may place only some
    of the objects.}
}
\value{A result of the same kind as \code{x}.}
\examples{
fit <- bmds_match(bayesian_mds(eurodist), cmdscale(eurodist))
bmds_orient(fit, right = "Vienna", up = "Stockholm")$positions
}
