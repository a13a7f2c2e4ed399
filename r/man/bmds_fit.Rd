\name{bmds_fit}
\alias{bmds_fit}
\alias{bmds_choose_dims}
\title{Map Dissimilarities, Votes, Features or Ratings}
\description{
  \code{bmds_fit} learns a monotone transformation, each object's specificity and the size of the
  noise together with the map. Given raw data, its intervals hold for new votes, species or raters.
  \code{bmds_choose_dims} compares numbers of dimensions by how well they predict held-out pairs.
}
\usage{
bmds_fit(data, n_dims = 2, metric = NULL, ...)
bmds_choose_dims(data, dims = 1:5, metric = NULL, ...)
}
\arguments{
  \item{data}{One of:
    \itemize{
      \item Dissimilarities: a \code{dist}, a square matrix or data frame, or a sparse
        \pkg{Matrix} whose absent cells are unobserved. Text cells such as \code{"<0.01"} are
        censored.
      \item A table with a row for each object, such as sites by species, with \code{metric}.
      \item A \pkg{pscl} \code{rollcall}.
      \item A list of each rater's dissimilarities, or an array of objects by objects by raters.
    }}
  \item{n_dims}{Dimensions of the map.}
  \item{dims}{The numbers of dimensions to compare.}
  \item{metric}{\code{"votes"}, \code{"bray"}, \code{"euclidean"}, \code{"manhattan"},
    \code{"maximum"}, or another name from SciPy's \code{pdist}. Those follow SciPy's formulas:
    \code{"jaccard"} is for presence and absence.}
  \item{\dots}{Options, by name:
    \describe{
      \item{\code{seed}}{A whole number. By default it is drawn from R's generator, so
        \code{set.seed} fixes the result.}
      \item{\code{weights}}{The relative precision of each pair, as a \code{dist} or a matrix.}
      \item{\code{yea}, \code{nay}}{The codes for each side, where votes are not 1 and 0, 1 and -1,
        Voteview's codes or words.}
      \item{\code{min_shared}}{Two members with fewer votes in common, by default 10, are not
        compared.}
      \item{\code{symmetrize}}{\code{"mean"}, \code{"upper"} or \code{"lower"}, for an asymmetric
        matrix.}
      \item{\code{n_samples}, \code{chains}}{Draws over all chains, and chains, for
        \code{bmds_fit}.}
      \item{\code{effort}}{Multiplies the most work that may be spent on converging.}
      \item{\code{threads}, \code{progress}}{By default, all cores, and a bar if somebody is
        watching.}
    }}
}
\value{
  \code{bmds_fit} returns the list that \code{\link{bayesian_mds}} does, with the same
  \link[=bmds-methods]{methods}. For sparse data it has no \code{distance_mean}.

  \code{bmds_choose_dims} returns a list of \code{table}, \code{best} and \code{converged}, with
  \code{print} and \code{plot} methods.
}
\seealso{\code{\link{bmds_orient}} to turn the map, and \code{\link{bmds_blocs}} for what to ask
  of it.}
\examples{
set.seed(1)
fit <- bmds_fit(UScitiesD)
fit
plot(bmds_orient(fit, right = "NewYork", up = "Seattle"))
}
