"""How well chains mix, and the one set of limits by which they are judged."""
