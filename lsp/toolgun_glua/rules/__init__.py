"""One module for each rule. Its docstring is the explanation that users read."""
