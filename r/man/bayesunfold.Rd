\name{bayesunfold}
\alias{bayesunfold}
\alias{plot.bayesunfold}
\title{Unfold Feeling Thermometers}
\description{
  Maps respondents and the stimuli that they rate together (Bakker and Poole 2013), with the
  arguments and the result of \code{bayesunfold} in the package \pkg{asmcjr}.
}
\usage{
bayesunfold(input, dims = 2, nsamp = 2000, burnin = 1000, cred.level = 0.9,
            slice.starts = c("lbfgs", "random"), print.lbfgs = "console",
            print.slice = "console", ..., min_ratings = 7, seed = NULL)

\method{plot}{bayesunfold}(x, which.res = c("rotated", "unrotated"),
     labels = c("color", "text"), plot.stimuli = TRUE, plot.individuals = FALSE,
     selected.stim = NULL, selected.individuals = NULL, individual.id = NULL,
     dims = 1:2, ...)
}
\arguments{
  \item{input}{Thermometers, respondents by stimuli. Values outside 0 to 100 are missing.}
  \item{dims}{Dimensions of the map. For \code{plot}, the two to draw.}
  \item{nsamp}{Draws returned, over all chains.}
  \item{burnin}{Sweeps that each chain discards, after its own warm-up.}
  \item{cred.level}{The probability of the central intervals.}
  \item{slice.starts, print.lbfgs}{Accepted, with no effect.}
  \item{print.slice}{Anything but \code{"console"} hides the progress bar.}
  \item{\dots}{Options of the Python function, such as \code{chains}, \code{effort} and
    \code{threads}. \code{plot} ignores them.}
  \item{min_ratings}{Respondents with fewer ratings are left out.}
  \item{seed}{By default it is drawn from R's generator, so \code{set.seed} fixes the result.}
  \item{x}{A result of \code{bayesunfold}.}
  \item{which.res}{The frame in which to draw.}
  \item{labels}{Whether colours or names tell the stimuli apart.}
  \item{plot.stimuli, plot.individuals}{What to draw. Stimuli alone lie in clouds of their draws.}
  \item{selected.stim, selected.individuals}{Those to draw, by name, by position among those
    retained, or as a logical vector.}
  \item{individual.id}{A value for each row of \code{input}, or for each retained row. Values that
    all differ are written on the map. Others, such as votes, colour the points.}
}
\value{
  A list with the \link[=bmds-methods]{methods} of every result. \code{plot} returns a ggplot.
  \item{retained.obs}{For each row of \code{input}, whether it was kept.}
  \item{smacof.result}{A least-squares unfolding: \code{conf.col} has the stimuli, and
    \code{conf.row} the respondents.}
  \item{lbfgs.result}{A point estimate of the \code{stimuli} and the \code{individuals}.}
  \item{sigma_squared_hat, sigma_squared_hat_sd}{Posterior mean and SD of the noise variance.}
  \item{unrotated, rotated}{The posterior, matched onto \code{lbfgs.result}. The two are the same
    until \code{\link{bmds_orient}} turns \code{rotated}. \code{stimuli} and \code{individuals} are lists of the matrices
    \code{mean}, \code{lower} and \code{upper}. \code{stim.samples} and \code{indiv.samples} are
    \code{\link[coda]{mcmc}} objects, with all of dimension 1 first.}
  \item{converged}{Whether the chains agree and have enough effective draws.}
}
\examples{
set.seed(1)
stimuli <- matrix(rnorm(16, sd = 0.4), 8, dimnames = list(LETTERS[1:8], NULL))
people <- matrix(rnorm(60, sd = 0.4), 30)
distance <- as.matrix(dist(rbind(people, stimuli)))[1:30, LETTERS[1:8]]
thermometers <- pmax(100 - 50 * distance * rlnorm(240, sdlog = 0.2), 0)

result <- bayesunfold(thermometers)
result$rotated$stimuli$mean
plot(result, labels = "text", plot.individuals = TRUE)
}
