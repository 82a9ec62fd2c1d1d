"""Claude Code's tool calls, and the `permissions.deny` entries that refuse them."""
