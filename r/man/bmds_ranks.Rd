\name{bmds_ranks}
\alias{bmds_ranks}
\alias{bmds_median}
\alias{bmds_distances}
\title{Ranks, the Median Member and Distances}
\description{Each with its uncertainty, from the draws of any result.}
\usage{
bmds_ranks(x, dim = 1, level = 0.95)
bmds_median(x, dim = 1, among = NULL)
bmds_distances(x, i, j, level = 0.95)
}
\arguments{
  \item{x}{A result.}
  \item{dim}{The dimension along which to order the objects.}
  \item{level}{The probability of the central intervals.}
  \item{among}{The objects whose median is wanted. By default, all.}
  \item{i, j}{The two objects of each pair, by name or position.}
}
\value{A data frame: the objects in order, with their ranks (1 is lowest); the probability that
  each is the median; or a row for each pair.}
\examples{
fit <- bayesian_mds(eurodist)
bmds_ranks(fit)
head(bmds_median(fit))
bmds_distances(fit, "Paris", c("Rome", "Lisbon"))
}
