"""Frozen data types. Everything that can be opened becomes a `Timeline` of `Request`s."""
