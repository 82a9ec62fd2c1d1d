"""Writing what is open: snapshots, request bodies and Markdown."""
