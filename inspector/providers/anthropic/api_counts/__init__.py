"""Counting a request with the API's `count_tokens`."""
