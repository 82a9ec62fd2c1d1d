"""OpenAI's API, as Codex uses it: its models, token costs and cache."""

PROVIDER_ID = "openai"
VOCABULARY = "o200k"
