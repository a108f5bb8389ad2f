"""The editor's list of sorries: rows that follow typing, and marks that last while they hold."""
