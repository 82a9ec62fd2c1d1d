"""Fixes: finding one by its id, proving it in memory, applying it and undoing it."""
