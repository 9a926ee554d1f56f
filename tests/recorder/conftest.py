import os
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from tools.recorder_rig import alsa_config, babble, in_24_bits


@pytest.fixture(scope="session")
def played():
    """Eight seconds, as a card gives them."""
    return in_24_bits(babble(8))


@pytest.fixture
def recording(tmp_path):
    """Makes a sound file."""

    def make(name, seed=0, seconds=2, subtype="PCM_16"):
        soundfile.write(tmp_path / name, babble(seconds, seed, 16000), 16000, subtype)
        return tmp_path / name

    return make


@pytest.fixture
def run_command(tmp_path):
    """Runs the real command. `mic` is what real ALSA gives it, unpaced."""

    def run(*arguments, mic=b"", input=""):
        (tmp_path / "in.raw").write_bytes(mic)
        environment = os.environ | alsa_config(tmp_path, tmp_path / "in.raw")
        command, root = [sys.executable, "-m", "edge", *map(str, arguments)], Path(__file__).parents[2]
        return subprocess.run(command, env=environment, cwd=root, input=input, capture_output=True, encoding="utf-8")

    return run
