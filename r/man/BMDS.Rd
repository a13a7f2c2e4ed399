\name{BMDS}
\alias{BMDS}
\title{Scale Similarities in a Pinned Frame}
\description{
  Fits the model of Bakker and Poole (2013) to the dissimilarities \code{max(data) - data}, with
  the arguments and the result of \code{BMDS} in the package \pkg{asmcjr}.
}
\usage{
BMDS(data, posStims, negStims, z, fname = NULL, n.sample = 2500, n.chains = 2,
     n.adapt = 10000, inits = NULL, quiet = FALSE, seed = NULL, ...)
}
\arguments{
  \item{data}{A square matrix or data frame of similarities, with the top of their scale on the
    diagonal. An \code{NA}, or a similarity that equals the maximum, leaves its pair out.}
  \item{posStims, negStims}{Element \eqn{k} is the object whose coordinate \eqn{k} is kept positive
    (negative). A number is a position, and text is a name. \code{NA} skips a dimension, and
    \code{NULL} skips all.}
  \item{z}{A matrix with a row for each object and a column for each dimension. A number pins that
    coordinate, and \code{NA} leaves it free.}
  \item{fname}{A file to receive the equivalent JAGS model, or \code{NULL}.}
  \item{n.sample}{Draws in each chain.}
  \item{n.chains}{The number of chains.}
  \item{n.adapt}{Numbers the iterations. The warm-up takes as long as the data need.}
  \item{inits}{Starting values as \pkg{rjags} takes them: a list with any of \code{z}, \code{tau}
    and \code{.RNG.seed}, one such list for each chain, or a function that returns one.}
  \item{quiet}{Whether to hide the progress bar of a long run.}
  \item{seed}{By default it is drawn from R's generator, so \code{set.seed} fixes the result.}
  \item{\dots}{Options of the Python function: \code{prior_sd}, \code{tau_max}, \code{symmetrize},
    \code{effort} and \code{threads}.}
}
\value{
  A list with \link[=bmds-methods]{methods}. A warning comes with it if the chains have not
  converged, or if the pins leave the map free to slide, turn or flip.
  \item{zhat}{An \code{\link[coda]{mcmc.list}} with the columns \code{z[1,1]}, \code{z[2,1]} and so
    on. Iterations are numbered from \code{n.adapt + 1}.}
  \item{zhat.ci}{A data frame with a row for each of those columns: \code{stimulus},
    \code{idealpt} (the mean), \code{sd}, \code{lower} (2.5\%) and \code{upper} (97.5\%).}
  \item{tau}{The posterior mean precision of the log dissimilarities.}
  \item{converged}{Whether the chains agree and have enough effective draws.}
}
\seealso{\code{\link{bmds_fit}}, whose model fits real data better and needs no pins.}
\examples{
closeness <- 5 - as.matrix(eurodist) / 1000
z <- matrix(NA, 21, 2, dimnames = list(rownames(closeness), NULL))
z["Paris", ] <- 0
z["Stockholm", 1] <- 0
set.seed(1)
result <- BMDS(closeness, posStims = c("Athens", "Stockholm"), negStims = "Lisbon", z = z)
head(result$zhat.ci)
traceplot(result$zhat[, "z[1,1]"])
}
