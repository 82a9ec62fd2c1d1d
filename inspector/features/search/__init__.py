"""Every place that holds some words, and what became of a rule among them."""
