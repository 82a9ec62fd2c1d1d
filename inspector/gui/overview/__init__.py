"""The Overview page: a project's problems, its spending, and what could be cut."""
