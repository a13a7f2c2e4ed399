\name{plot.bmds_fit}
\alias{plot.bmds_fit}
\title{Draw a Map, Its Ranks or Its Shepard Diagram}
\description{Draws with base graphics, so that \code{points}, \code{text} and the overlays of
  \pkg{vegan} can be added.}
\usage{
\method{plot}{bmds_fit}(x, which = c("map", "ranks", "shepard"), groups = NULL, col = NULL,
     labels = "auto", regions = "auto", level = 0.95, dims = 1:2,
     outlines = FALSE, arrows = NULL, ...)
}
\arguments{
  \item{x}{A result of \code{\link{bmds_fit}}, \code{\link{bayesian_mds}} or \code{\link{BMDS}}.}
  \item{which}{The figure. A map in one dimension is drawn as its ranks.}
  \item{groups}{A value for each object, in order or by name. Fractions, or more than ten different
    numbers, get a colour scale.}
  \item{col}{A colour for each group, in order or by name. Without groups, for each object.}
  \item{labels}{\code{"auto"} names all objects of a small map, and those of a crowded map that have
    room. \code{TRUE} names all, and \code{FALSE} none. Or give those to name.}
  \item{regions}{Whose credible regions to draw, as for \code{labels}. \code{"auto"} draws all unless
    they would tangle, and then a few typical ones.}
  \item{level}{The probability of the regions, intervals or band. \code{NULL} draws none.}
  \item{dims}{The dimensions across and up. Ranks use the first.}
  \item{outlines}{Whether to outline the groups.}
  \item{arrows}{A result of \code{\link{bmds_arrows}}.}
  \item{\dots}{Passed to \code{\link{plot.default}}, such as \code{main} or \code{xlim}.}
}
\value{What was drawn, invisibly.}
\examples{
fit <- bayesian_mds(eurodist)
plot(bmds_orient(fit, right = "Vienna", up = "Stockholm"))
plot(fit, "shepard")
}
