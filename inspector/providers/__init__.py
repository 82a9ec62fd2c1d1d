"""The API providers."""
