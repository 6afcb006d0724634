import subprocess

import pytest
from django.db import connection


@pytest.fixture
def traces(transactional_db, settings):
    """`traces(word)` is where it can be found: in any table and, as raw bytes, in the data folder."""

    def find(word):
        found = []
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f'SELECT * FROM "{table}"')
                found += [table] if word in str(cursor.fetchall()).lower() else []
        # Through another process: closing a file here would drop this one's locks on the database.
        search = ["grep", "-rilaF", word, settings.DATA_DIR]
        return found + subprocess.run(search, capture_output=True, text=True, check=False).stdout.split()

    return find
