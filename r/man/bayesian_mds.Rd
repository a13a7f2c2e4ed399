\name{bayesian_mds}
\alias{bayesian_mds}
\alias{morie_spatial_voting_bayesian_mds}
\title{Scale Dissimilarities}
\description{
  Fits the model of Bakker and Poole (2013) without pins, and aligns every draw onto the posterior
  mean by translation, rotation and reflection. The two names are one function.
}
\usage{
bayesian_mds(D, n_dims = 2, n_samples = 1000, burn_in = 200, sigma_init = 1.0,
             seed = 42, ..., weights = NULL, progress = NULL)

morie_spatial_voting_bayesian_mds(D, n_dims = 2, n_samples = 1000, burn_in = 200,
                                  sigma_init = 1.0, seed = 42, ..., weights = NULL,
                                  progress = NULL)
}
\arguments{
  \item{D}{Dissimilarities: a square matrix, a data frame or a \code{dist} object. Missing,
    infinite, zero and negative ones are left out.}
  \item{n_dims}{Dimensions of the map.}
  \item{n_samples}{Draws returned, over all chains.}
  \item{burn_in}{Sweeps that each chain discards, after its own warm-up.}
  \item{sigma_init}{The starting value of sigma.}
  \item{seed}{Any whole number. \code{NULL} draws one from R's generator, so that \code{set.seed}
    fixes the result.}
  \item{\dots}{Options of the Python function: \code{method}, \code{chains}, \code{effort},
    \code{prior_sd}, \code{tau_max}, \code{noise}, \code{symmetrize} and \code{threads}.}
  \item{weights}{The relative precision of each pair, in any form that \code{D} may take.}
  \item{progress}{Whether to show a progress bar. By default, if somebody is watching.}
}
\value{
  A list with \link[=bmds-methods]{methods}, whose arrays carry the names of \code{D}.
  \item{positions, positions_sd}{Mean and SD of the aligned draws, objects by dimensions.}
  \item{distance_mean}{The posterior mean of every distance.}
  \item{sigma, tau}{Posterior means of the SD and the precision of the log dissimilarities.}
  \item{draws}{The aligned draws: draws by objects by dimensions.}
  \item{n_samples, engine}{The number of draws, and the name of the sampler.}
  \item{converged}{Whether the chains agree and have enough effective draws. If not, there is also
    a warning.}
}
\seealso{\code{\link{bmds_fit}}, whose model fits real data better.}
\examples{
fit <- bayesian_mds(eurodist)
fit$positions["Paris", ]
plot(fit)
}
