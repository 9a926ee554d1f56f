import argparse

from edge.cli.projects import add_project_argument


def _span(text: str) -> tuple[float, float | None]:
    start, _, end = text.partition("-")
    return float(start or 0), float(end) if end else None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("take", nargs="?", metavar="TAKE", help="a take's number, id or file name (default: list all)")
    parser.add_argument("--speaker", action="append", default=[], metavar="NAME", help="who is heard; repeat for each")
    parser.add_argument("--gloss", metavar="TEXT", help="what it means")
    parser.add_argument("--form", metavar="IPA", help="what was said")
    for name, meaning in [("exclude", "learn nothing from"), ("include", "learn again from")]:
        about = f"{meaning} these seconds, such as 3.5-10 (default: the whole take)"
        parser.add_argument(f"--{name}", nargs="?", const="", type=_span, metavar="FROM-TO", help=about)


def run(args: argparse.Namespace) -> int:
    from edge.jobs.takes import takes
    from edge.recorder.consent import LEVELS

    changes = {name: getattr(args, name) for name in ("gloss", "form", "exclude", "include")}
    for take in takes(args.project, args.take, speakers=args.speaker, **changes):
        date = take.date + ("" if take.date_trusted else "?")
        faults = [f"{len(take.gaps)} gaps"] * bool(take.gaps) + ["clipped"] * bool(take.clipped)
        cells = [take.stem, date, f"{take.duration_s:.1f} s", ", ".join(take.speakers), LEVELS[take.consent]]
        print("\t".join([*cells, take.gloss or take.source, take.form, ", ".join(faults)]).rstrip())
    return 0
