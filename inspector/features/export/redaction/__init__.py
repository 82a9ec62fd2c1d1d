"""Snapshots fit for a public bug report.

Everything is built afresh from what an allow-list names. A field, key or word that no list
knows is dropped or replaced, so that nothing new can leak by being overlooked.
"""
