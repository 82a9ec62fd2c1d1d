"""The dialog of the dry run."""
