"""Small git repositories, and miners for them that know the answer to one tiny problem."""

import yaml

from fimibench.gate.git import git

SLOW_S = 0.15
ANSWER = "1 (2)\\n2 (2)\\n1 2 (2)\\n"
PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
# A build backend of its own lets `pip install .` work without a network.
BACKEND = """
import pathlib, zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = "toy-1-py3-none-any.whl"
    with zipfile.ZipFile(pathlib.Path(folder, name), "w") as wheel:
        wheel.write("src/toy/__init__.py", "toy/__init__.py")
        wheel.writestr("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: toy\\nVersion: 1")
        wheel.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("toy-1.dist-info/RECORD", "")
    return name
"""


def script(first="", answer=ANSWER):
    """A miner as a shell script, which runs the command `first` and then prints an answer."""
    return f"#!/bin/sh\n{first}\nprintf '{answer}'\n"


def module(seconds=0, megabytes=0):
    """A miner as a Python module, which takes this much time and memory."""
    return (
        "import time\n"
        "def mine(path, task, support):\n"
        f"    held = b'x' * ({megabytes} << 20)\n"
        f"    time.sleep({seconds})\n"
        "    return [([1], 2), ([2], 2), ([1, 2], 2)]\n"
    )


def command(name):
    """The entry in a config for the script of this name."""
    return {"label": name, "command": f"./{name} {{input}} {{support}}"}


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.invalid")
        self.write({"rows.dat": "1 2\n1 2\n3\n"})

    def git(self, *words):
        return git(self.folder, *words)

    def write(self, files):
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)

    def config(self, *miners, **keys):
        content = {"datasets": [{"path": "rows.dat", "supports": 2}], "miners": list(miners)}
        self.write({"c.yaml": yaml.safe_dump(content | keys)})

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "a change")
        return self.git("rev-parse", "HEAD")

    def state(self):
        """The content of every file, including git's own."""
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
