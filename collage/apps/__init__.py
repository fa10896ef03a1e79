"""The front ends. Each parses its input, calls the Python API and presents the result."""
