"""`python -m foschia` is the command, wherever the PATH lacks it."""

import os
import signal
import sys

from ._lua import call

if __name__ == "__main__":
    command = call("foschia.python.places", "command", brief=True)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.execv(command, [command, *sys.argv[1:]])
