"""The problems of a project that its Overview lists, gathered from the other features."""
