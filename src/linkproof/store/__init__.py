"""Sites, runs, issues and settings, in SQLite or PostgreSQL.

The modules that use models can be imported only inside `database.opened()`, which sets Django up.
"""
