"""Tables with one row for each thing and one column for each fact, for Excel and Power BI."""
