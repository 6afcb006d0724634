"""The engine: categories, verdicts, ranking and secrecy. It may use `accounts`, `gazetteer` and `core`."""
