"""The papers' XGBoost models."""
