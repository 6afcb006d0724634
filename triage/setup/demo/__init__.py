"""The model-written sample that `make demo` serves. It uses no other app of `setup`."""
