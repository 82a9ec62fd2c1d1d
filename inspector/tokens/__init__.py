"""Counting tokens: the counter, the tokenizers and the process that runs them."""
