"""Sites, runs, issues and settings, in SQLite or PostgreSQL."""
