"""Widgets that every tab shares. All of them show text as text."""
