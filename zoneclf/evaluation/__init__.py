"""Cross-validation by region: folds, their fits and the tests between models. Scores are views over the results."""
