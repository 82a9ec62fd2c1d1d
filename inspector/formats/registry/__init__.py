"""The section registry's TOML format: its types, parser and templates."""
