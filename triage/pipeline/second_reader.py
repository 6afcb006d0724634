"""Reads half of a large import on another core, and then ends, so that its memory is free again."""

import logging
import os
import subprocess
import sys

from triage.core.heap import malloc_settings
from triage.core.startup import join_database, tune_interpreter


def run_second_reader() -> None:
    command = [sys.executable, "-m", __name__, str(os.getpid())]
    subprocess.run(command, stdin=subprocess.DEVNULL, env=os.environ | malloc_settings(32), check=True)


def main(worker_id: int) -> None:
    tune_interpreter()
    join_database()
    # These need Django's models.
    from ingest.regional import activate_local_zone
    from triage.core.pacing import line_is_busy
    from triage.pipeline.batches import MOST_MESSAGES, triage_some
    from triage.pipeline.sharing import SECOND_HALF, taking_second_half

    activate_local_zone()
    with taking_second_half():
        while os.getppid() == worker_id and not line_is_busy() and triage_some([SECOND_HALF], MOST_MESSAGES):
            pass


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]))
    except Exception:  # Python's own traceback could quote a message. The log's does not.
        logging.getLogger("triage.pipeline").exception("The second reader failed")
        sys.exit(1)
