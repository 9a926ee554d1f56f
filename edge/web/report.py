"""The phonemic report, made by `phonotome phonemes` in a process of its own so that its memory is given back."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from edge.errors import PhonotomeError

NICER = 3  # than the service: half its share of a busy processor


class ReportState(NamedTuple):
    working: bool = False
    ready: bool = False
    guesses: bool = False
    message: str = ""


class Report:
    """It holds clips of takes, so it is kept outside the project, and only while the service runs."""

    def __init__(self, project_folder: Path) -> None:
        self._project, self._scratch = project_folder.absolute(), TemporaryDirectory(prefix="phonotome-")
        self.folder = Path(self._scratch.name, "report")
        self.state = ReportState()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def make(self, *, guesses: bool) -> None:
        with self._lock:
            if self._process:
                raise PhonotomeError("a report is being made already")
            command = [sys.executable, "-m", "edge", "phonemes", str(self._project), "-o", str(self.folder)]
            self._process = process = subprocess.Popen(
                command + ["--guesses"] * guesses,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
            self.state = ReportState(working=True, guesses=guesses)
            (self.folder / "report.html").unlink(missing_ok=True)
        with suppress(OSError):  # It yields the processor to a recording, and goes first if memory runs out.
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICER)
            Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")
        threading.Thread(target=self._await, args=[process], name="report", daemon=True).start()

    def _await(self, process: "subprocess.Popen[str]") -> None:
        lines = process.communicate()[1].replace(f"{self._project}: ", "").splitlines()
        with self._lock:
            if self._process is process:
                ready = (self.folder / "report.html").exists()
                message = "\n".join(re.sub("^(phonotome|note): ", "", line) for line in lines[-10:])
                message = message.replace("--guesses takes", "The box above takes")
                self._process = None
                self.state = ReportState(False, ready, self.state.guesses, message or "It was cut short." * (not ready))

    def forget(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
                self._process.wait()
            self._process, self.state = None, ReportState()
            shutil.rmtree(self.folder, ignore_errors=True)

    def close(self) -> None:
        self.forget()
        self._scratch.cleanup()
