bayesunfold <- function(input, dims = 2, nsamp = 2000, burnin = 1000, cred.level = 0.9,
                        slice.starts = c("lbfgs", "random"), print.lbfgs = "console",
                        print.slice = "console", ..., min_ratings = 7, seed = NULL) {
  match.arg(slice.starts)
  if (!is.numeric(cred.level) || !isTRUE(cred.level > 0 & cred.level < 1)) {
    refuse("cred.level must lie between 0 and 1, not ", deparse1(cred.level), ".")
  }
  input <- as_numbers(input, "input")
  input[which(input < 0 | input > 100)] <- NaN
  unfolding <- call_python(
    python_package()$bayesian_unfolding, python_table(input, "input"), dims, nsamp, burnin,
    python_seed(seed), ...,
    thermometers = TRUE, min_ratings = min_ratings,
    progress = if (identical(print.slice, "console")) watched() else FALSE, dialect = "bayesunfold"
  )
  unfolding_result(unfolding, cred.level)
}

# The rows of a map of all objects, as the stimuli and the respondents.
two_sides <- function(points, unfolding, names = c("stimuli", "individuals")) {
  stimuli <- field(unfolding, "stimulus_labels")
  dimnames(points) <- list(c(stimuli, field(unfolding, "respondent_labels")), NULL)
  first <- seq_along(stimuli)
  stats::setNames(list(points[first, , drop = FALSE], points[-first, , drop = FALSE]), names)
}

unfolding_frame <- function(unfolding, level) {
  table <- from_python(call_python(unfolding$fit$summary, level))
  figures <- lapply(c(mean = "", lower = "_lower", upper = "_upper"), function(suffix) {
    two_sides(by_dimension(table, suffix), unfolding)
  })
  list(
    stim.samples = mcmc(flat_draws(unfolding, "stimulus_draws")),
    indiv.samples = mcmc(flat_draws(unfolding, "ideal_point_draws", "x")),
    stimuli = lapply(figures, `[[`, "stimuli"),
    individuals = lapply(figures, `[[`, "individuals")
  )
}

# The draws come already aligned, and matched onto the point estimate: the two frames start as one.
unfolding_result <- function(unfolding, level = 0.9, unrotated = NULL) {
  rotated <- unfolding_frame(unfolding, level)
  variance <- 1 / field(unfolding$fit, "tau_draws")
  least_squares <- field(unfolding, "least_squares")
  result <- list(
    retained.obs = field(unfolding, "kept"),
    smacof.result = two_sides(least_squares, unfolding, c("conf.col", "conf.row")),
    lbfgs.result = two_sides(field(unfolding, "mode"), unfolding),
    sigma_squared_hat = mean(variance),
    sigma_squared_hat_sd = stats::sd(variance),
    unrotated = unrotated %||% rotated,
    rotated = rotated,
    converged = field(unfolding, "converged")
  )
  structure(new_result(result, unfolding, "bayesunfold"), cred.level = level)
}

as.data.frame.bayesunfold <- function(x, ..., level = attr(x, "cred.level")) {
  table <- as.data.frame.bmds_fit(x, ..., level = level)
  stimulus <- seq_len(nrow(table)) <= nrow(x$rotated$stimuli$mean)
  cbind(table[1], stimulus, table[-1])
}

# As in a community table, the rows of the ratings are the sites and the columns the species.
scores.bayesunfold <- function(x, choices = NULL, display = "sites", ...) {
  sides <- c(sites = "individuals", species = "stimuli")
  chosen_axes(x$rotated[[sides[[match.arg(display[1], names(sides))]]]]$mean, choices)
}
