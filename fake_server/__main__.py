"""`python -m fake_server`."""

import argparse
import os
import sys
from pathlib import Path

from fake_server import DEFAULT_MODEL, ServerError
from fake_server.serve import serve


def main() -> None:
    home = Path(os.environ.get("DSH_HOME") or "~/.dsh")
    parser = argparse.ArgumentParser(
        "python -m fake_server", description="Serve memories over NeatMem's protocol."
    )
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8790, help="0 picks a free port")
    parser.add_argument("--data", type=Path, default=home / "neatmem", help="the store's folder")
    parser.add_argument("--api-key", default="", help="required beyond loopback")
    parser.add_argument("--model", default=DEFAULT_MODEL, help='a hub id, a folder, or "" for words only')
    parser.add_argument("--faults", action="store_true", help="enable POST /faults/, for testing clients")
    args = parser.parse_args()
    try:
        serve(args.host, args.port, args.data, args.api_key, args.model, args.faults)
    except ServerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
