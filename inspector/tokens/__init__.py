"""Counting: tokenizers, request framing and the cache of counts."""
