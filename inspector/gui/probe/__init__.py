"""“Ask the client”: the dry run."""
