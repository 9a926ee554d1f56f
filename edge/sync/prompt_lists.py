"""The word lists that people leave at the hub, on their way to every recorder."""

from collections.abc import Callable
from pathlib import Path

from edge.errors import PhonotomeError
from edge.recorder.project import Project
from edge.recorder.prompts import prompt_lists, read_prompts, store_prompts
from edge.sync.messages import LARGEST_DOWNLOAD, decode, deflate, encode, inflate
from edge.sync.notes import Text

FROM_HUB = "hub: "  # begins their names on a recorder
MOST_LISTS, MOST_PROMPTS = 200, 100_000

Lists = dict[Text, list[tuple[Text, Text, Text]]]


class PromptFolder:
    def __init__(self, folder: Path, log: Callable[[str], object]) -> None:
        self._folder, self._log = folder, log
        self._signature: object = None
        self._packed: bytes | None = None
        folder.mkdir(exist_ok=True)

    def packed(self) -> bytes | None:
        """Every list that can be read. They are read again when any has changed."""
        try:
            files = {path: path.stat() for path in sorted(self._folder.glob("[!.~]*")) if path.is_file()}
        except FileNotFoundError:  # An editor is saving one.
            return self._packed
        if (signature := [(path, stat.st_mtime_ns, stat.st_size) for path, stat in files.items()]) != self._signature:
            lists: Lists = {}
            for path in files:
                try:
                    lists = _with_list(lists, path)
                except PhonotomeError as error:
                    self._log(str(error))
            self._signature, self._packed = signature, deflate(encode(lists)) if lists else None
        return self._packed


def _with_list(lists: Lists, path: Path) -> Lists:
    name = (path.name if path.stem in lists else path.stem).encode(errors="replace").decode()
    if not _within_limits(more := lists | {name: read_prompts(path)}) or len(encode(more)) > LARGEST_DOWNLOAD:
        limits = f"{MOST_LISTS} lists, of {MOST_PROMPTS:,} prompts and {LARGEST_DOWNLOAD >> 20} MiB in all"
        raise PhonotomeError(f"{path} is left out: a hub sends at most {limits}")
    return more


def _within_limits(lists: Lists) -> bool:
    return len(lists) <= MOST_LISTS and sum(map(len, lists.values())) <= MOST_PROMPTS


def keep_lists(project: Project, data: bytes | None) -> None:
    """In place of those that the hub sent before."""
    sent = decode(inflate(data, LARGEST_DOWNLOAD), Lists)[0] if data else {}
    if not _within_limits(sent):
        raise PhonotomeError(f"oversized: over {MOST_LISTS} lists or {MOST_PROMPTS:,} prompts")
    lists = {FROM_HUB + name: words for name, words in sent.items()}
    with project.db.change():
        for name in {*lists, *(name for name in prompt_lists(project) if name.startswith(FROM_HUB))}:
            store_prompts(project, name, lists.get(name, []))
