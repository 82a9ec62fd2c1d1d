"""The API's prompt cache, simulated turn by turn and set beside the recorded usage."""
