"""The side panel of an open section registry."""
