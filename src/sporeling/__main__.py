"""`python -m sporeling COMMAND`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first on the path, where a user's `random.py` would run in place of Python's.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]

    from sporeling.commands import main

    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    sys.exit(status)
