"""Finding a sentence, or text that resembles it, in other text."""
