"""Rendering a section registry into requests."""
