import os
import pwd
import tempfile
from pathlib import Path

import pytest

# Neither PgBouncer nor PostgreSQL runs as root.
NOBODY = pwd.getpwnam("nobody")
ACCOUNT = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture
def servers_folder():
    """A temporary folder that a server's account can reach, as it cannot reach root's `tmp_path`."""
    with tempfile.TemporaryDirectory() as folder:
        if ACCOUNT:
            os.chown(folder, NOBODY.pw_uid, NOBODY.pw_gid)
        yield Path(folder)


@pytest.fixture
def hosted(server, tmp_path):
    with server.hosted(tmp_path) as base:
        yield base
