"""The HTTP API, and the guard and the timeouts that it shares with the web app."""
