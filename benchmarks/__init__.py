"""Side-by-side measurements of zoneclf and its peers."""
