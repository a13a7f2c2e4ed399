\name{bmds_blocs}
\alias{bmds_blocs}
\alias{bmds_groups}
\alias{bmds_arrows}
\alias{bmds_compare}
\alias{bmds_raters}
\title{Blocs, Groups, Arrows, Change and Raters}
\description{
  Each answer comes from the draws of a result, and so carries the map's uncertainty.
  \describe{
    \item{\code{bmds_blocs}}{How many blocs there are, and who belongs together.}
    \item{\code{bmds_groups}}{The centres, spreads, gaps and overlaps of known groups.}
    \item{\code{bmds_arrows}}{The direction in which each covariate rises, as \code{envfit} in
      \pkg{vegan} finds it.}
    \item{\code{bmds_compare}}{Who moved between two maps.}
    \item{\code{bmds_raters}}{How each rater stretches the map, as INDSCAL reports it.}
  }
}
\usage{
bmds_blocs(x, seed = NULL, together = length(labels(x)) <= 2000)
bmds_groups(x, groups, level = 0.95)
bmds_arrows(x, covariates, level = 0.95, seed = NULL)
bmds_compare(a, b, level = 0.95, rescale = TRUE)
bmds_raters(x, ratings = NULL, level = 0.95)
}
\arguments{
  \item{x, a, b}{Results. \code{a} and \code{b} are matched on the names that they share.}
  \item{seed}{By default it is drawn from R's generator, so \code{set.seed} fixes the result.}
  \item{together}{Whether to return that matrix, which has a cell for each two objects.}
  \item{groups}{Each object's group, in order or by name.}
  \item{covariates}{A vector, matrix or data frame with a row for each object, in order or by name.}
  \item{ratings}{The raters' dissimilarities, as \code{\link{bmds_fit}} takes them. Needed only if
    \code{x} was not fitted to them.}
  \item{rescale}{Whether to remove a difference in the size of the two maps.}
  \item{level}{The probability of the central intervals.}
}
\value{
  \code{bmds_arrows} returns a data frame, whose \code{plot} method adds the arrows to the open map.
  The others return a list with \code{print}, \code{plot} and \code{as.data.frame} methods. Its
  \code{table} has a row for each object, group or rater. It also holds:
  \item{best, count, count_probabilities, together}{Blocs: each object's bloc, their number, the
    probability of each number, and that of each two objects sharing a bloc.}
  \item{gaps, medians}{Groups: a row for each two groups, and each group's likely median members.}
  \item{before, after, scale, widening}{Change: both maps in the frame of \code{a}, the factor
    between their sizes, and that by which a common drift widened the intervals.}
  \item{axes, configuration}{Raters: the turn onto INDSCAL's axes, and the map on them.}
}
\examples{
fit <- bayesian_mds(dist(scale(mtcars)))
cylinders <- bmds_groups(fit, mtcars$cyl)
cylinders$gaps
plot(cylinders, arrows = bmds_arrows(fit, mtcars[c("mpg", "wt", "qsec")]))
}
