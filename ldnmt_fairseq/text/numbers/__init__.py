"""Reading amounts by value, and writing them in the format of a target language."""
