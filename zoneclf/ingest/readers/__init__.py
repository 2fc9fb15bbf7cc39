"""Opens each format as layers, whose features come in batches, and cleans their values and geometries."""
