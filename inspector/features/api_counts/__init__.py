"""Counting tokens with the provider's API, once the user has agreed."""
