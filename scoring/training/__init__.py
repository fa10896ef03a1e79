"""Train the network: ``python -m scoring.training --data DATA -o FOLDER``."""
