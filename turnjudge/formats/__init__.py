"""Reading and writing tables and transcripts."""
