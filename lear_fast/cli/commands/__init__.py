"""One module to a subcommand, with `declare` and `run`. Its docstring is its help."""
