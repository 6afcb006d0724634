"""The model-written sample that `make demo` serves."""
