"""Google's Gemini API, as Gemini CLI uses it: its models, token costs and cache."""

PROVIDER_ID = "google"
VOCABULARY = "o200k-gemini"
