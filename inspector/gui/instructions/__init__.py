"""The Instructions tab, its notice on the Layers tab, and the search box's answer."""
