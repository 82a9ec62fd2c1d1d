"""Frozen data types. Everything that can be opened becomes a `Timeline` of `Snapshot`s."""
