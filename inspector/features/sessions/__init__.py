"""A project's recorded sessions."""
