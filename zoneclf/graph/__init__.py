"""The neighbour graph: built in SQL, loaded into arrays, and walked."""
