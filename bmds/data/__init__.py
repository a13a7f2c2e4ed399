"""From what users bring to checked observations."""
