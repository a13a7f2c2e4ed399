\name{bmds-methods}
\alias{bmds-methods}
\alias{print.bmds_fit}
\alias{summary.bmds_fit}
\alias{as.data.frame.bmds_fit}
\alias{predict.bmds_fit}
\alias{labels.bmds_fit}
\alias{scores.bmds_fit}
\alias{as.mcmc.bmds_fit}
\alias{as.mcmc.list.bmds_fit}
\alias{as_draws.bmds_fit}
\title{Methods of Every Result}
\description{
  The results of \code{\link{bmds_fit}}, \code{\link{bayesian_mds}}, \code{\link{BMDS}} and
  \code{\link{bayesunfold}} are lists of class \code{"bmds_fit"}. Each carries the whole fit in an
  attribute, so every method works after \code{saveRDS} and in a new session. The methods read that
  attribute, and do not see changes that you make to the list.
}
\usage{
\method{print}{bmds_fit}(x, ...)
\method{summary}{bmds_fit}(object, level = 0.95, ...)
\method{as.data.frame}{bmds_fit}(x, row.names = NULL, optional = FALSE, ..., level = 0.95)
\method{predict}{bmds_fit}(object, newdata = NULL, ..., level = 0.95, seed = NULL)
\method{labels}{bmds_fit}(object, ...)
\method{scores}{bmds_fit}(x, choices = NULL, display = "sites", ...)
\method{as.mcmc}{bmds_fit}(x, ...)
\method{as.mcmc.list}{bmds_fit}(x, ...)
\method{as_draws}{bmds_fit}(x, ...)
}
\arguments{
  \item{x, object}{A result.}
  \item{level}{The probability of the central intervals.}
  \item{row.names, optional}{As for \code{\link{as.data.frame}}.}
  \item{newdata}{The dissimilarities of new objects (rows) to those on the map (columns, matched by
    name).}
  \item{seed}{By default it is drawn from R's generator.}
  \item{choices}{The dimensions wanted. By default, all.}
  \item{display}{The objects are \code{"sites"}. An unfolding's sites are its respondents, and its
    \code{"species"} the stimuli.}
  \item{\dots}{For \code{predict}: \code{i} and \code{j}, the two objects of each pair to predict,
    by name or position; or with \code{newdata}, \code{weights}.}
}
\value{
  \item{print}{Writes the report, with the verdict on convergence.}
  \item{summary}{The report, and a table of \code{positions}.}
  \item{as.data.frame}{A row for each object, with the mean, SD and interval of each coordinate.}
  \item{predict}{With \code{newdata}, that table for the new objects. With \code{i} and \code{j},
    the predicted dissimilarity of each pair. Otherwise that of all pairs, as a \code{dist}.}
  \item{scores}{For \pkg{vegan}: the points that \code{\link[=plot.bmds_fit]{plot}} draws. They are
    the one map whose distances best match the posterior means. \code{positions}, the mean
    coordinates, pull uncertain objects together.}
  \item{as.mcmc, as.mcmc.list, as_draws}{For \pkg{coda} and \pkg{posterior}: the draws of
    \code{z[object,dimension]} and of the model's parameters.}
}
\examples{
fit <- bayesian_mds(eurodist)
summary(fit)
predict(fit, i = "Paris", j = c("Rome", "Lisbon"))
predict(fit, newdata = c(Paris = 490, Geneva = 400, Cologne = 350, Munich = 360))
effectiveSize(as.mcmc.list(fit))[1:3]
}
