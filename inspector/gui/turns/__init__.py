"""The Turns tab, and the strip of turns under every tab."""
