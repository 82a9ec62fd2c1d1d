"""The sentences and formats that every front end shows."""
