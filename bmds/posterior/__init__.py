"""From raw draws to a Fit: alignment, diagnostics and summaries."""
