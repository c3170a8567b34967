"""Giving turns their words with a speech recogniser, and checking the roles against those words."""
