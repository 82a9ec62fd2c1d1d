"""A prompt cache that reuses any common prefix, with no breakpoints and no promise of a hit."""
