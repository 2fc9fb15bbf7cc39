"""Where each planning standard keeps its zones, with one TOML file a standard."""
