"""The Instructions tab, and its notice on the Layers tab."""
