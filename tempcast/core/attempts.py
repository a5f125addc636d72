"""Letting one site's or one file's failure stop no other."""

import sqlite3
import traceback
from collections.abc import Callable


def attempt[Result](job: Callable[[], Result]) -> Result | Exception:
    """The job's result, or its failure."""
    try:
        return job()
    except sqlite3.Error:  # a full, locked or corrupt store is every site's failure
        raise
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # or each failure would keep its site's data in memory
        return error
