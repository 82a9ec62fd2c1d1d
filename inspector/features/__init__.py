"""The questions that the app answers. Each has its logic, its sentences and its JSON."""
