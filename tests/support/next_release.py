"""`next_release.py SCRIPT [ARGUMENT...]` runs a script of Geness as a release with one more migration."""

import os
import runpy
import sys

from geness.store import schema


def rank_tasks(connection):
    """Run twice, or in part, it leaves a rank other than 1."""
    connection.execute("CREATE TABLE IF NOT EXISTS ranks (task TEXT PRIMARY KEY, rank INTEGER NOT NULL)")
    connection.execute("INSERT OR IGNORE INTO ranks SELECT id, 0 FROM tasks")
    if os.environ.get("MIGRATION_FAILS"):
        connection.execute("UPDATE ranks SET rank = NULL")
    connection.execute("UPDATE ranks SET rank = rank + 1")


schema.MIGRATIONS.append(rank_tasks)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
