"""`python -m sporeling COMMAND`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first on the path, where a user's `random.py` would run in place of Python's.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]

    from sporeling.commands import main

    sys.exit(main())
