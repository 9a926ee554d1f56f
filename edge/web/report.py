"""The phonemic report, as `phonotome phonemes` makes it."""

import shutil
import subprocess
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from edge.errors import PhonotomeError
from edge.web.aside import last_lines, start_command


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
            shutil.rmtree(self.folder, ignore_errors=True)
            process = start_command("phonemes", self._project, "-o", self.folder, *["--guesses"] * guesses)
            self._process, self.state = process, ReportState(working=True, guesses=guesses)
        threading.Thread(target=self._await, args=[process], name="report", daemon=True).start()

    def _await(self, process: "subprocess.Popen[str]") -> None:
        lines = last_lines(process.communicate()[1], self._project)
        with self._lock:
            if self._process is process:
                ready = (self.folder / "report.html").exists()
                message = "\n".join(lines).replace("--guesses takes", "The box above takes")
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
