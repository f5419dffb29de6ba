"""A report in the terminal, and as JSON, CSV and HTML. Only `charts` loads the plotting library."""
