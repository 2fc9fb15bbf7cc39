"""Which fields of a layer hold a zone's id, symbol, text and the like."""
