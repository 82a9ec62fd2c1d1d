"""Section registries: parse, render and recognise."""
