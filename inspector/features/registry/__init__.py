"""Help for a registry's author: omissions, cache sharing, a better order and examples."""
