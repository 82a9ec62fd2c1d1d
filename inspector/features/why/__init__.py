"""Whether a file or a sentence reaches the model and, if not, why."""
