"""A project's instruction files: which are sent, which wait and which never load."""
