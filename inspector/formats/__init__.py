"""The versioned files that users store: registries, snapshots and settings."""
