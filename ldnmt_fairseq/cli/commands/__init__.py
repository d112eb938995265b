"""One module per command. Each defines `register_command`, and imports heavy libraries lazily."""
