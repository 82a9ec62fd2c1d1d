"""The Export dialog, and copying the sandwich."""
