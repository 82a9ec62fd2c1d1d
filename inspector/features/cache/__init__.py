"""Whether each turn hit the cache and, if not, why."""
