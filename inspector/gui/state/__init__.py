"""What the window has open, what is selected, and what is known of it."""
