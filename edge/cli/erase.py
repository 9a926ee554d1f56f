import argparse
import sys
from typing import TYPE_CHECKING

from edge.cli.projects import add_project_argument

if TYPE_CHECKING:
    from edge.recorder.takes import Take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--take", action="append", default=[], metavar="TAKE", help="its number, id or file name")
    parser.add_argument("--speaker", metavar="NAME", help="with every take that they are heard in")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")


def run(args: argparse.Namespace) -> int:
    from edge.jobs.erase import erase

    def ask(takes: "list[Take]") -> bool:
        for take in takes:
            print(
                f"take {take.number}: {take.duration_s:.1f} s, {', '.join(take.speakers)} {take.gloss}", file=sys.stderr
            )
        whom = f"{args.speaker} and " if args.speaker else ""
        print(
            f"Erase {whom}these {len(takes)} takes? It cannot be undone. [yes/no] ", end="", file=sys.stderr, flush=True
        )
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    erased = erase(args.project, takes=args.take, speaker=args.speaker, confirm=lambda takes: args.yes or ask(takes))
    print(f"Erased {len(erased)} takes. The next sync removes them from the hub; exports and backups still hold them.")
    return 0
