"""What could be cut from a project's prompt: the `savings` command and its card in the Overview."""
