"""The `ldnmt` command: argument parsing and printing."""
