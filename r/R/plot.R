# Base graphics, so that points(), legend() and vegan's overlays can be added. Python supplies every
# coordinate.

INK <- "#0072B2"

plot.bmds_fit <- function(x, which = c("map", "ranks", "shepard"), groups = NULL, col = NULL,
                          labels = "auto", regions = "auto", level = 0.95, dims = 1:2,
                          outlines = FALSE, arrows = NULL, ...) {
  which <- match.arg(which)
  if (which == "shepard") {
    return(invisible(draw_shepard(x, level, ...)))
  }
  points <- scores.bmds_fit(x)
  groups <- in_order(groups, rownames(points))
  key <- colour_key(groups, col, nrow(points))
  if (which == "ranks" || ncol(points) == 1) {
    if (!is.null(arrows)) refuse("arrows go on a map of two or more dimensions.")
    return(invisible(draw_ranks(x, key, dims[1], level, ...)))
  }
  points <- on_plane(points, dims)
  wanted <- wanted_labels(labels, points)
  if (!identical(regions, "auto") && !isTRUE(regions) && !isFALSE(regions)) {
    regions <- as.list(find_objects(regions, rownames(points), "regions"))
  }
  regions <- if (!is.null(level)) from_python(ask(x, "regions", level, dims, regions))
  if (outlines && is.null(groups)) refuse("outlines = TRUE needs groups.")
  rings <- if (outlines) from_python(ask(x, "outlines", per_object(as.character(groups)), dims))

  open_map(rbind(points, cbind(regions$x, regions$y), cbind(rings$x, rings$y)), dims, key, ...)
  if (NROW(regions)) draw_regions(regions, stats::setNames(key$col, rownames(points)), level)
  for (ring in if (outlines) split(rings, rings$group)) {
    member <- match(ring$group[1], as.character(groups))
    graphics::polygon(ring$x, ring$y, border = key$col[member], lty = 2)
  }
  graphics::points(points, col = key$col, pch = key$pch, cex = 0.8)
  taken <- if (!is.null(arrows)) plot.bmds_arrows(arrows, dims, at = colMeans(points))
  add_labels(points, wanted, taken)
  invisible(points)
}

on_plane <- function(points, dims) {
  if (length(dims) != 2 || anyDuplicated(dims) || !all(dims %in% seq_len(ncol(points)))) {
    refuse("dims must be two different dimensions from 1 to ", ncol(points), ".")
  }
  as.matrix(points)[, dims, drop = FALSE]
}

in_order <- function(values, labels, name = "groups") {
  if (!is.null(names(values))) {
    if (!any(labels %in% names(values))) refuse("The names of ", name, " match no object.")
    return(unname(values[match(labels, names(values))]))
  }
  if (length(values) && length(values) != length(labels)) {
    refuse(name, " must have names, or ", length(labels), " values, not ", length(values), ".")
  }
  values
}

is_gradient <- function(values) {
  kinds <- unique(values[!is.na(values)])
  is.numeric(kinds) && (length(kinds) > 10 || length(kinds) > 1 && any(kinds != round(kinds)))
}

# Each object's colour and symbol, and the legend's. `col` is by group, or without groups by object.
colour_key <- function(groups, col, n) {
  if (is.null(groups)) {
    return(list(col = rep_len(col %||% INK, n), pch = 16))
  }
  if (is_gradient(groups)) {
    marks <- pretty(groups)
    ramp <- grDevices::colorRampPalette(col %||% grDevices::hcl.colors(9))(101)
    shade <- function(values) ramp[1 + round(100 * (values - marks[1]) / diff(range(marks)))]
    key <- list(col = shade(groups), pch = 16, legend = list(marks, col = shade(marks), pch = 15))
  } else {
    groups <- factor(groups)
    if (!is.null(names(col))) col <- col[levels(groups)]
    col <- col %||% grDevices::palette.colors(9)[c(6, 7, 4, 2, 8, 3, 1)]
    col <- rep_len(unname(col), nlevels(groups))
    pch <- rep_len(c(16, 17, 15, 18, 8, 4), nlevels(groups))
    legend <- list(levels(groups), col = col, pch = pch)
    key <- list(col = col[groups], pch = pch[groups], legend = legend)
  }
  key$pch[is.na(key$pch)] <- 1
  key$col[is.na(key$col)] <- "grey60"
  key
}

# An empty plot of the points `shown`, with the legend above it. `...` overrides `defaults`.
open_plot <- function(shown, defaults, key = NULL, ...) {
  options <- utils::modifyList(c(defaults, type = "n", las = 1, cex.axis = 0.8), list(...))
  do.call(graphics::plot.default, c(list(shown[, 1], shown[, 2]), options), quote = TRUE)
  if (!is.null(key$legend)) {
    names <- paste0(key$legend[[1]], "  ")
    widest <- max(graphics::strwidth(names, "inches", cex = 0.8)) + 0.3
    across <- min(length(names), max(1, graphics::par("pin")[1] %/% widest))
    place <- list("bottom", inset = c(0, 1), xpd = NA, bty = "n", cex = 0.8, ncol = across)
    do.call(graphics::legend, c(place, list(legend = names), key$legend[-1]))
  }
}

open_map <- function(shown, dims, key = NULL, ...) {
  titles <- paste("Dimension", dims)
  shown <- apply(shown, 2, grDevices::extendrange, f = 0.04)
  open_plot(shown, list(asp = 1, xlab = titles[1], ylab = titles[2]), key, ...)
}

faint <- function(col, opacity) grDevices::adjustcolor(col, opacity)

draw_regions <- function(regions, col, level) {
  each <- split(regions, regions$object)
  for (region in each) {
    own <- col[match(region$object[1], names(col))]
    rings <- utils::head(unlist(lapply(split(seq_along(region$x), region$piece), c, NA)), -1)
    graphics::polypath(
      region$x[rings], region$y[rings],
      rule = "evenodd", lwd = 0.5, col = faint(own, 0.08),
      border = if (length(each) <= FEW) faint(own, 0.5) else NA
    )
  }
  note <- sprintf("%g%% credible regions", 100 * level)
  if (length(each) < length(col)) note <- paste0(note, ", ", length(each), " of ", length(col))
  graphics::mtext(note, side = 1, line = -1, adj = 0.98, cex = 0.65, col = "grey40")
}

draw_ranks <- function(x, key, dim, level, ...) {
  table <- as.data.frame(x, level = level %||% 0.95)
  ranked <- match(rownames(bmds_ranks(x, dim)), table$object)
  at <- table[ranked, paste0("D", dim, c("", "_lower", "_upper"))]
  n <- nrow(at)
  shown <- cbind(grDevices::extendrange(unlist(at), f = c(0.2, 0)), c(1, n))
  open_plot(shown, list(xlab = paste("Dimension", dim), ylab = "", yaxt = "n"), key, ...)
  col <- key$col[ranked]
  if (!is.null(level)) graphics::segments(at[[2]], 1:n, at[[3]], col = col)
  graphics::points(at[[1]], 1:n, col = col, pch = rep_len(key$pch, n)[ranked], cex = 0.7)
  line <- 1.3 * graphics::strheight("M") # in rows, at cex = 1
  cex <- min(0.7, max(0.45, 1 / line))
  named <- seq(1, n, by = ceiling(round(cex * line, 6)))
  graphics::text(at[named, 2], named, rownames(at)[named], pos = 2, cex = cex, xpd = NA)
  at
}

draw_shepard <- function(x, level, ...) {
  shepard <- fields(ask(x, "shepard", level %||% 0.95), c("pairs", "curve"))
  pairs <- shepard$pairs
  curve <- shepard$curve
  key <- if (any(pairs$censored != 0)) list(legend = list("Censored", col = "#D55E00", pch = 4))
  defaults <- list(xlab = "Fitted distance", ylab = "Dissimilarity")
  open_plot(pairs[c("distance", "observed")], defaults, key, ...)
  if (!is.null(level)) {
    band <- c(curve$lower, rev(curve$upper))
    graphics::polygon(c(curve$distance, rev(curve$distance)), band, col = "grey90", border = NA)
  }
  exact <- pairs$censored == 0
  graphics::points(
    pairs$distance, pairs$observed,
    pch = ifelse(exact, 16, 4), cex = 0.5,
    col = faint(ifelse(exact, INK, "#D55E00"), min(0.8, max(0.05, 20 / sqrt(nrow(pairs)))))
  )
  graphics::lines(curve$distance, curve$median)
  graphics::box()
  shepard
}
