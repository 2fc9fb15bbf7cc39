"""The papers' graph networks and the spatial walk, in TensorFlow."""
