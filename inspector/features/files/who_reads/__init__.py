"""Who reads what: a project's instruction files against every client."""
