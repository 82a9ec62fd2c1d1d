"""Claude Code's `Trimming`: what its sessions were sent and used, and how to turn that off."""
