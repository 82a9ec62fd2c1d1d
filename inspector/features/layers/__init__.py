"""A request as layers, with their tokens and cache breakpoints."""
