# Names on a map, where there is room for them.

FEW <- 36 # objects, beyond which a map is crowded

# `which` objects to name, and whether to name them `all`, or only where nothing is covered.
wanted_labels <- function(labels, points) {
  outwards <- order(-rowSums(scale(points, scale = FALSE)^2))
  if (identical(labels, "auto")) {
    return(list(which = utils::head(outwards, 200), all = nrow(points) <= FEW))
  }
  if (isTRUE(labels) || isFALSE(labels)) {
    return(list(which = outwards[labels], all = TRUE))
  }
  list(which = known_positions(labels, rownames(points), "labels"), all = TRUE)
}

# Each name takes the side of its point where it covers least. `taken` holds the centre and half
# size of each name already written, and is returned with the new ones.
add_labels <- function(points, wanted, taken = NULL, obstacles = points, cex = 0.7, ...) {
  gap <- graphics::xyinch(0.045)
  edge <- graphics::par("usr")
  sides <- cbind(c(1, -1, 0, 0, 1, -1, 1, -1), c(0, 0, 1, -1, 1, 1, -1, -1))
  taken <- taken %||% matrix(0, 0, 4)
  for (k in wanted$which) {
    name <- rownames(points)[k]
    half <- c(graphics::strwidth(name, cex = cex), 1.4 * graphics::strheight(name, cex = cex)) / 2
    centres <- t(points[k, ] + t(sides) * (half + outer(gap, 1 / sqrt(rowSums(sides^2)))))
    covered <- apply(centres, 1, function(at) {
      hits <- function(xy, wide, high) {
        sum(abs(xy[, 1] - at[1]) < half[1] + wide & abs(xy[, 2] - at[2]) < half[2] + high)
      }
      outside <- any(at - half < edge[c(1, 3)], at + half > edge[c(2, 4)])
      c(
        names = hits(taken, taken[, 3], taken[, 4]) + outside,
        points = hits(obstacles, gap[1] / 2, gap[2] / 2)
      )
    })
    best <- order(covered["names", ], covered["points", ])[1]
    if (wanted$all || all(covered[, best] == 0)) {
      graphics::text(centres[best, 1], centres[best, 2], name, cex = cex, xpd = NA, ...)
      taken <- rbind(taken, c(centres[best, ], half))
    }
  }
  invisible(taken)
}
