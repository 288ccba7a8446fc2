"""One reader for each kind of file. `reader.read_table` chooses among them."""
