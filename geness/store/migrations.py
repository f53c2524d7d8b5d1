"""The migrations of the database. Each describes records as they were then, so none uses the model."""

import json
import sqlite3
from contextlib import suppress


def name_what_sentences_told(connection: sqlite3.Connection) -> None:
    """Migrates to version 2, which has fields for an adopted test's name and for why a proof is missing.

    Version 1 had both only inside sentences.
    """
    for task_id, stored in connection.execute("SELECT id, CAST(body AS BLOB) FROM tasks").fetchall():
        # A record that cannot be read is left for `doctor` to find.
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            task = json.loads(stored)
            task["adopted_subjects"] = {key: said[1 : said.rindex("`")] for key, said in task["adopted_tests"].items()}
            for proof in task["proofs"]:
                proof["cause"] = proof["lack"] and f"{proof['lack'].partition('. ')[0].rstrip('.')}."
            body = json.dumps(task, separators=(",", ":"))
            connection.execute("UPDATE tasks SET body = ? WHERE id = ?", (body, task_id))
