"""The parts from which clients are built, where their rules are alike."""
