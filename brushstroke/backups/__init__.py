"""A whole site as one ZIP: `backup.json`, `database.sqlite3`, `secret_key` and `files/`.

The database in it is SQLite whatever the site runs on. So a later release can migrate it before loading it, and
backing up and restoring is also how a site moves between SQLite and PostgreSQL.
"""

FORMAT = 1
DESCRIPTION, DATABASE, SECRET_KEY, FILES = "backup.json", "database.sqlite3", "secret_key", "files/"
