"""The Fix button and its preview."""
