"""Both errors of the test of contradiction: `python -m benchmarks.contradictions [--show] [FILE...]`."""

import argparse
from pathlib import Path

import fake_server
from dsh_neatmem.text.characters import has_han
from dsh_neatmem.text.contradiction import outdates
from fake_server.embed import cache
from fake_server.embed.encoder import Encoder
from fake_server.extract.models import closeness_by
from rigs.contradictions import FOLDER, read_pairs


def report(title, pairs, closeness, show):
    changes = [pair for pair in pairs if pair.label.startswith("outdates")]
    others = [pair for pair in pairs if pair not in changes]
    missed = [pair for pair in changes if not outdates(pair.later, pair.earlier, closeness=closeness)]
    wrong = [pair for pair in others if outdates(pair.later, pair.earlier, closeness=closeness)]
    print(f"{title}: missed {len(missed)} of {len(changes)}, wrongly linked {len(wrong)} of {len(others)}")
    if show:
        for pair in missed + wrong:
            print(f"    [{pair.label}] {pair.earlier!r} | {pair.later!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(FOLDER.glob("*.txt")))
    parser.add_argument("--show", action="store_true", help="list the errors")
    args = parser.parse_args()
    fake_server.fetch_model()
    by_model = closeness_by(Encoder(cache.prepared(fake_server.DEFAULT_MODEL)))
    for path in args.files:
        pairs = read_pairs(path)
        for language, is_chinese in (("English", False), ("Chinese", True)):
            chosen = [pair for pair in pairs if has_han(pair.earlier) == is_chinese]
            report(f"{path.stem}, {language}, by form", chosen, None, args.show)
            report(f"{path.stem}, {language}, with the models", chosen, by_model, args.show)


if __name__ == "__main__":
    main()
