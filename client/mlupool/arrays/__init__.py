"""The NumPy API: operators take arrays, deduce and allocate their outputs, and raise exceptions."""
