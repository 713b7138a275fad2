import os
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def python():
    """Runs a script in a new interpreter, where a crash or a hang fails only its own test."""

    def run(script, launcher=(), **environment):
        command = [*launcher, sys.executable, "-c", textwrap.dedent(script)]
        environment = os.environ | environment
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)

    return run
