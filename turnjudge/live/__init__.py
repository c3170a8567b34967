"""The driver for calls that are still running: `LiveCall`, and the server around it."""
