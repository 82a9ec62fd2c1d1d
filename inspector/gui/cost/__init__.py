"""The Cost tab, and the price card of the Layers tab."""
