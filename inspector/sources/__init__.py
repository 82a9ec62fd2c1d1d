"""Readers that turn a project, transcript, capture, registry or snapshot into a timeline."""
