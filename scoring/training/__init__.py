"""Train the heads: ``python -m scoring.training DATA_FOLDER``."""
