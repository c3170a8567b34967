"""A trained model laid open: its states, transitions and acts, as tables and as a picture."""
