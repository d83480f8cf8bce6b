from linkproof.store import database

# So that these tests can import models at their top. Each then connects to a database of its own.
database._set_up({"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"})
