import argparse
from pathlib import Path

from edge.cli.files import report
from edge.cli.projects import add_project_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder for the copy")
    parser.add_argument("--archive", action="store_true", help="only what each speaker's consent allows")


def run(args: argparse.Namespace) -> int:
    from edge.jobs.export import export

    result = export(args.project, args.output, archive=args.archive)
    print(f"Exported {len(result.takes)} takes ({sum(t.duration_s for t in result.takes):,.1f} s) into {args.output}")
    return report(result.notes, result.errors)
