"""Traffic that other tools recorded. No reader keeps a header, since headers hold credentials."""
