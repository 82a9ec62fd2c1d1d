"""Anthropic's Messages API: its request format, token costs, cache rules and models."""

PROVIDER_ID = "anthropic"
