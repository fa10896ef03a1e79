"""Run the network: its input, its engines and its weights."""
