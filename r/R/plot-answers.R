# The plot of each kind of answer.

plot.bmds_blocs <- function(x, outlines = TRUE, ...) {
  blocs <- stats::setNames(factor(x$best), names(x$best))
  levels(blocs) <- paste("Bloc", levels(blocs))
  plot(attr(x, "fit"), groups = blocs, outlines = outlines, ...)
}

plot.bmds_groups <- function(x, outlines = TRUE, ...) {
  plot(attr(x, "fit"), groups = attr(x, "groups"), outlines = outlines, ...)
}

# Adds to the open map, as vegan does for envfit. An arrow's length shows its correlation.
plot.bmds_arrows <- function(x, dims = 1:2, col = "#993300", at = NULL, ...) {
  edge <- matrix(graphics::par("usr"), 2)
  at <- at %||% colMeans(edge)
  steps <- on_plane(by_dimension(x), dims) * sqrt(x$r2)
  room <- ifelse(t(steps) > 0, edge[2, ] - at, at - edge[1, ])
  steps <- steps * 0.75 * min(room / abs(t(steps)), na.rm = TRUE)
  along <- function(share) sweep(steps * share, 2, at, "+")
  draw_arrows(along(0), along(1), col = col, ...)
  shafts <- do.call(rbind, lapply(1:20 / 20, along))
  wanted <- list(which = order(-x$r2, na.last = NA), all = TRUE)
  add_labels(along(1), wanted, obstacles = shafts, col = col, font = 2)
}

# R warns about an arrow too short to have a direction.
draw_arrows <- function(from, to, ...) {
  suppressWarnings(graphics::arrows(from[, 1], from[, 2], to[, 1], to[, 2], length = 0.06, ...))
}

plot.bmds_comparison <- function(x, dims = 1:2, ...) {
  objects <- rownames(x$table)
  ends <- lapply(x[c("before", "after")], function(points) {
    points <- points[objects, , drop = FALSE]
    if (ncol(points) > 1) {
      return(on_plane(points, dims))
    }
    cbind(as.matrix(points), rank(x$before[objects, 1], ties.method = "first"))
  })
  moved <- factor(x$table$moved, c(FALSE, TRUE), c("No clear move", "Moved"))
  key <- colour_key(moved, c("No clear move" = "grey60", Moved = "#D55E00"))
  shown <- do.call(rbind, ends)
  if (ncol(x$before) > 1) {
    open_map(shown, dims, key, ...)
  } else {
    open_plot(shown, list(xlab = "Dimension 1", ylab = "", yaxt = "n"), key, ...)
  }
  draw_arrows(ends$before, ends$after, col = key$col)
  graphics::points(ends$before, col = key$col, pch = key$pch, cex = 0.6)
  add_labels(ends$after, list(which = which(x$table$moved), all = sum(x$table$moved) <= FEW))
  invisible(x)
}

plot.bmds_raters <- function(x, dims = 1:2, ...) {
  if (is.null(x$table$D2)) refuse("Raters' weights are drawn for maps of two or more dimensions.")
  column <- function(suffix) on_plane(by_dimension(x$table, suffix), dims)
  weights <- column("")
  lower <- column("_lower")
  upper <- column("_upper")
  titles <- paste("Stretch of dimension", dims)
  open_plot(rbind(lower, upper), list(asp = 1, xlab = titles[1], ylab = titles[2]), ...)
  graphics::abline(0, 1, col = "grey70", lty = 2)
  graphics::segments(lower[, 1], weights[, 2], upper[, 1], col = faint(INK, 0.4))
  graphics::segments(weights[, 1], lower[, 2], y1 = upper[, 2], col = faint(INK, 0.4))
  graphics::points(weights, pch = 16, col = INK)
  add_labels(weights, list(which = wanted_labels("auto", weights)$which, all = FALSE))
  invisible(x)
}

plot.bmds_dims <- function(x, ...) {
  dims <- as.numeric(rownames(x$table))
  gap <- -x$table$shortfall
  ends <- gap + outer(x$table$tolerance, c(-1, 1))
  defaults <- list(xlab = "Dimensions", ylab = "Held-out score, less the highest", xaxt = "n")
  open_plot(cbind(dims, c(ends)), defaults, ...)
  graphics::axis(1, dims, cex.axis = 0.8)
  graphics::abline(h = 0, col = "grey70", lty = 2)
  graphics::segments(dims, ends[, 1], y1 = ends[, 2], col = INK)
  fill <- ifelse(dims == x$best, INK, "white")
  graphics::lines(dims, gap, type = "o", col = INK, pch = 21, bg = fill)
  invisible(x)
}
