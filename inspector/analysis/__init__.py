"""Pure functions of timelines: diffs, the cache simulation, cost, verdicts and checks."""
