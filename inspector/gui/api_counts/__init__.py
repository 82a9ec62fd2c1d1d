"""“Count with the API”."""
