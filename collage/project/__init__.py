"""The project, its files, and the editor."""
