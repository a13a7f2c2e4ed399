utils::globalVariables(c("D1", "D2", "id"))

plot.bayesunfold <- function(x, which.res = c("rotated", "unrotated"),
                             labels = c("color", "text"), plot.stimuli = TRUE,
                             plot.individuals = FALSE, selected.stim = NULL,
                             selected.individuals = NULL, individual.id = NULL, dims = 1:2, ...) {
  frame <- x[[match.arg(which.res)]]
  labels <- match.arg(labels)
  if (!plot.stimuli && !plot.individuals) refuse("plot.stimuli or plot.individuals must be TRUE.")
  flat <- ncol(frame$stimuli$mean) == 1
  place <- function(points, id) {
    points <- if (flat) cbind(points, 0) else on_plane(points, dims)
    data.frame(D1 = points[, 1], D2 = points[, 2], id = id, row.names = NULL)
  }
  layers <- list()
  if (plot.individuals) {
    means <- frame$individuals$mean
    people <- place(means, individual_ids(individual.id, x$retained.obs) %||% NA)
    chosen <- selected(selected.individuals, rownames(means), "selected.individuals")
    layers <- individual_layers(people[chosen, ], identifying = !anyDuplicated(people$id))
  }
  if (plot.stimuli) {
    means <- frame$stimuli$mean
    id <- factor(rownames(means), rownames(means))
    chosen <- id[selected(selected.stim, rownames(means), "selected.stim")]
    draws <- utils::tail(frame$stim.samples[], 500, keepnums = FALSE)
    cloud <- place(matrix(draws, ncol = ncol(means)), rep(id, each = nrow(draws)))
    centres <- place(means, id)
    cloud <- cloud[cloud$id %in% chosen & !plot.individuals, ] # its dots would pass for people
    layers <- c(layers, stimulus_layers(centres[id %in% chosen, ], cloud, labels))
  }
  ggplot2::ggplot(mapping = ggplot2::aes(D1, D2)) +
    layers +
    ggplot2::labs(
      x = paste("Dimension", dims[1]), y = if (!flat) paste("Dimension", dims[2]),
      colour = NULL, fill = NULL
    ) +
    (if (!flat) ggplot2::coord_equal()) +
    ggplot2::theme_bw()
}

individual_ids <- function(ids, retained) {
  if (length(ids) == length(retained)) ids <- ids[retained]
  if (length(ids) && length(ids) != sum(retained)) {
    refuse(
      "individual.id must have a value for each of the ", length(retained), " rows of input, or ",
      "for the ", sum(retained), " retained, not ", length(ids), "."
    )
  }
  ids
}

selected <- function(objects, labels, name) {
  if (is.null(objects)) seq_along(labels) else known_positions(objects, labels, name)
}

# Ids that tell all respondents apart are written out. Others, such as a vote, are groups.
individual_layers <- function(people, identifying) {
  if (identifying) {
    return(list(ggplot2::geom_text(ggplot2::aes(label = id), people, size = 2.5, alpha = 0.6)))
  }
  if (all(is.na(people$id))) {
    return(list(ggplot2::geom_point(data = people, size = 0.7, alpha = 0.5, colour = "grey50")))
  }
  if (!is_gradient(people$id)) people$id <- factor(people$id)
  list(ggplot2::geom_point(ggplot2::aes(colour = id), people, size = 0.9, alpha = 0.6))
}

# Each stimulus at its mean, in a cloud of its draws.
stimulus_layers <- function(centres, cloud, labels) {
  if (labels == "text") {
    above <- rank(centres$D1, ties.method = "first") %% 2 == 1 # so that neighbours' names part
    return(list(
      ggplot2::geom_point(data = cloud, size = 0.4, alpha = 0.08, colour = INK),
      ggplot2::geom_point(data = centres, size = 1.5),
      ggplot2::geom_text(ggplot2::aes(label = id), centres, size = 3.2, vjust = 1.7 - 2.4 * above),
      ggplot2::scale_x_continuous(expand = ggplot2::expansion(0.08))
    ))
  }
  list(
    ggplot2::geom_point(ggplot2::aes(fill = id), cloud, shape = 21, stroke = NA, alpha = 0.1),
    ggplot2::geom_point(ggplot2::aes(fill = id), centres, shape = 23, size = 2.5)
  )
}
