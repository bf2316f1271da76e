"""The script whose process is a Python contestant's start-up: it loads it, and runs a tiny job.

Whatever it imports is charged to the contestant. So it shares no code with the `server`, and reads
its arguments from standard input with `marshal`, which is built into Python.
"""

# ruff: noqa: PTH109, PTH120
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType, SimpleNamespace

if __name__ == "__main__":
    adapter_file, module, job = marshal.load(sys.stdin.buffer)
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    adapter = ModuleType("fimibench_adapter")
    SourceFileLoader(adapter.__name__, adapter_file).exec_module(adapter)
    if module:
        sys.path.insert(0, os.getcwd())
        __import__(module)
    if job:
        adapter.run(SimpleNamespace(**job))
    os._exit(0)
