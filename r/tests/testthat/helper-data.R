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

# Forty respondents rate the eight points.
ideal_points <- 3 * cbind(cos(1:40), sin(2.3 * 1:40))
thermometers <- local({
  exact <- as.matrix(dist(rbind(ideal_points, points)))[1:40, LETTERS[1:8]]
  unname(round(100 - 8 * exact * exp(0.1 * sin(1:320))))
})
colnames(thermometers) <- LETTERS[1:8]

one_of_each <- function() {
  list(
    bayesian_mds = bayesian_mds(distances),
    BMDS = pinned_fit(n.sample = 500),
    bmds_fit = bmds_fit(distances * exp(0.1 * sin(outer(1:8, 1:8))), seed = 1),
    bayesunfold = bayesunfold(thermometers, nsamp = 1000, seed = 1)
  )
}

# The calls that a drawing makes: the name of each routine, with its arguments.
drawn <- function(drawing) {
  pdf(NULL)
  on.exit(dev.off())
  dev.control("enable")
  force(drawing)
  calls <- lapply(recordPlot()[[1]], function(call) as.list(call[[2]]))
  setNames(lapply(calls, `[`, -1), vapply(calls, function(call) toString(call[[1]]$name), ""))
}

drawn_text <- function(drawing) {
  calls <- drawn(drawing)
  trimws(unlist(lapply(unname(calls[names(calls) == "C_text"]), `[[`, 2)))
}

every_method <- function(fit) {
  list(
    print = capture.output(print(fit)),
    summary = summary(fit),
    table = as.data.frame(fit),
    predict = predict(fit, i = 1, j = 2:3),
    scores = vegan::scores(fit),
    coda = coda::as.mcmc.list(fit),
    posterior = posterior::as_draws_df(fit),
    ranks = bmds::bmds_ranks(fit),
    plot = if (is.null(fit$rotated)) drawn_text(plot(fit)) else ggplot2::layer_data(plot(fit))
  )
}
