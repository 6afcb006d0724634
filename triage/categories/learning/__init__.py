"""Each category's model, its scores and its queue. It may use `matrix`, `access` and `screen`."""
