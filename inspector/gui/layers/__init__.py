"""The Layers tab: what is in the prompt."""
