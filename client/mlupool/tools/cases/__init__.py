"""The case files of the vendor's test tool: `capture.py` writes them as gen_case does, and `runner.py` runs them."""
