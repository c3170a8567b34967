"""From recordings, tables and transcripts to the turns of each call."""
