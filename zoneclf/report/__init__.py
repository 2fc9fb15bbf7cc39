"""The page: what the land is for, the legend entries to review on a map, and the model study."""
