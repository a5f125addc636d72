"""SQLite persistence, one module for each kind of record. The only SQL in the project."""
