"""Reading, checking and writing turn tables and rating sheets."""
