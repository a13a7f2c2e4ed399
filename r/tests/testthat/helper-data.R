points <- cbind(c(0, 4, 1, -3, -2, 3, 5, -4), c(0, 0, 4, 3, -4, -3, 3, -1))
rownames(points) <- LETTERS[1:8]
distances <- as.matrix(dist(points))
similarities <- 12 - distances

pins <- matrix(NA, 8, 2)
pins[1, ] <- 0
pins[2, 2] <- 0

pinned_fit <- function(data = similarities, posStims = c(2, 3), negStims = c(8, 5), z = pins,
                       n.sample = 300, ...) {
  set.seed(1)
  BMDS(data, posStims, negStims, z, n.sample = n.sample, ...)
}
