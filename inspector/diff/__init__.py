"""What differs between two requests, two layers or two texts."""
