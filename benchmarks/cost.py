"""Run a command, and print its processor seconds, wall-clock seconds and peak MB.

Workers that outlive their parent count too, since on Linux this process adopts them. It imports
little, because a new process starts with the peak memory of its parent.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
import time

PR_SET_CHILD_SUBREAPER = 36

ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
start = time.monotonic()
command = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(command.pid, 0)
wall, usages = time.monotonic() - start, [usage]
with contextlib.suppress(ChildProcessError):
    while True:
        usages.append(os.wait4(-1, 0)[2])
processor = sum(usage.ru_utime + usage.ru_stime for usage in usages)
print(processor, wall, max(usage.ru_maxrss for usage in usages) / 1024)
sys.exit(bool(status))
