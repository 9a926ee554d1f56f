import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    show = actions.add_parser("show", help="list a model's clusters, commonest first")
    show.add_argument("model", type=Path, metavar="FILE")
    show.add_argument("--prefix", default="", metavar="HEX", help="only formant labels that start with these digits")
    show.add_argument("--find", default="", metavar="TEXT", help="only clusters with this id, name or IPA symbol")
    show.add_argument("--hyperclusters", type=int, default=0, metavar="N", help="group by dropping N digits (paper: 7)")
    show.add_argument("--json", action="store_true", help="print everything as JSON")
    name = actions.add_parser("name", help="give a cluster a name")
    name.add_argument("model", type=Path, metavar="FILE")
    name.add_argument("cluster", metavar="ID", help="such as c12")
    name.add_argument("name", metavar="NAME", help="an empty one takes the name away")
    merge = actions.add_parser("merge", help="combine models that were made with the same settings")
    merge.add_argument("models", nargs="+", type=Path, metavar="FILE")
    merge.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")


def run(args: argparse.Namespace) -> int:
    from edge.jobs.models import merge_models, name_cluster, show_model

    if args.action == "merge":
        print(f"Wrote {args.output}, with {len(merge_models(args.models, args.output))} clusters")
        return 0
    if args.action == "name":
        name_cluster(args.model, args.cluster, args.name)
        return 0
    identity, clusters = show_model(args.model, prefix=args.prefix, find=args.find, drop_digits=args.hyperclusters)
    if args.json:
        print(json.dumps({"identity": identity, "clusters": [c._asdict() for c in clusters]}, ensure_ascii=False))
        return 0
    print(f"{len(clusters)} clusters; {', '.join(f'{name} {value}' for name, value in identity.items())}")
    print(f"{'formant label':<17}{'frames':>8}  {'formants ± deviation (Hz)':<40}", end="")
    print("  id    name  IPA   segments  example" if any(cluster.id for cluster in clusters) else "")
    for c in clusters:
        formants = "".join(f"{hz:>5}±{spread:<4}" for hz, spread in zip(c.formants_hz, c.spread_hz, strict=True))
        more = f"  c{c.id:<4} {c.name:<5} {c.ipa:<5} {c.segments:>8}" if c.id else ""
        heard = "".join(f"  {e.source} {e.start_s:.2f}-{e.end_s:.2f} s" for e in c.examples[:1])
        print(f"{c.label:<17}{c.frames:>8}  {formants}{more}{heard}")
    return 0
