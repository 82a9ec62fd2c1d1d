"""Checks on instruction files, registries and requests."""
