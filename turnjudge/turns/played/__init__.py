"""Signs that a sound is played by the phone system. Each module looks for one, in samples or levels."""
