"""Models: arrays in, class probabilities out. Nothing here touches the database."""
