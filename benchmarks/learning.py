"""How fast `learn` reads past conversations, beside MemPalace's `mine --mode convos` on the same files."""

import json
import os
import resource
import shutil
import sys
import uuid
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path

from huggingface_hub import hf_hub_download

from benchmarks import server_speed
from benchmarks.plugin.report import options, progress, table, timed
from benchmarks.plugin.stage import scratch
from benchmarks.replay.histories import Conversation, load
from dsh_neatmem.context import data_folder
from fake_server import DEFAULT_MODEL
from rigs import run
from rigs.envs import make_venv, once, program
from rigs.host import CLI
from rigs.reference import ReferenceServer

MEMPALACE_VERSION = "3.11.0"
# MemPalace's default model. It would fetch the same weights from Chroma's own server.
MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_FILES = (
    "onnx/model.onnx config.json tokenizer.json tokenizer_config.json special_tokens_map.json vocab.txt"
)

METHOD = """The first {exchanges:,} exchanges of BEAM's tuning histories ({characters:,} characters) are
written as transcripts of Claude Code. Each program reads that folder into an empty store, at its defaults and
with its model on disk. A time is that of the whole command, until all is embedded and stored."""

SEARCH_METHOD = """The same command fills a store that holds 10,000 memories. A second process serves that
store, as a host's worker would, and is searched as in `server_speed`."""


def sample(data: Path, size: int) -> list[Conversation]:
    tuning = (history.conversations for history in load(data, "beam") if not history.is_held_out)
    conversations: list[Conversation] = []
    for conversation in chain.from_iterable(tuning):
        room = size - sum(map(len, conversations))
        if room:
            conversations.append(conversation[:room])
    return conversations


def write_transcripts(folder: Path, conversations: list[Conversation]) -> None:
    folder.mkdir()
    for day, conversation in enumerate(conversations):
        session, lines = str(uuid.uuid4()), []
        for minute, exchange in enumerate(conversation):
            at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=day, minutes=minute)
            shared = {"sessionId": session, "cwd": str(folder), "timestamp": at.isoformat()}
            for role, text in ("user", exchange.user), ("assistant", "\n\n".join(exchange.assistant)):
                message = {"role": role, "content": [{"type": "text", "text": text}]}
                lines.append(
                    json.dumps(shared | {"type": role, "uuid": str(uuid.uuid4()), "message": message})
                )
        (folder / f"{session}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


def measure(env: dict[str, str], *command: object) -> tuple[float, float]:
    """The seconds that pass, and the seconds of processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    took = timed(lambda: progress(run(*command, env=env, timeout=7200).stdout[-400:]))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return took, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def installed(home: Path) -> dict[str, str]:
    env = os.environ | {"DSH_HOME": str(home), "DSH_NEATMEM_SERVER": "bundled"}
    run(CLI, "install", "--profile", "sdk", "--server", "bundled", env=env)  # it fetches the model
    return env


def learn(env: dict[str, str], logs: Path) -> tuple[float, float]:
    return measure(env, CLI, "learn", "--from", "claude-code", "--yes", logs)


def ours(root: Path, logs: Path) -> tuple[float, float]:
    return learn(installed(root / "home"), logs)


def searches_meanwhile(home: Path, logs: Path) -> list[list[str]]:
    filled = server_speed.kept_store("small", server_speed.fill_small)
    store = shutil.copytree(filled / "store", data_folder(home))
    env = installed(home)
    with ReferenceServer(store, model=DEFAULT_MODEL) as server:
        times = server_speed.searches_around(lambda: learn(env, logs), server.url, server_speed.questions())
    rows: list[list[str]] = server_speed.strain_rows("during `learn`", *times)
    return rows


def mempalace(root: Path, logs: Path) -> tuple[float, float]:
    requirements = [f"mempalace=={MEMPALACE_VERSION}", "tokenizers<1"]  # Chroma fails with tokenizers 1
    venv = once(
        f"mempalace-{MEMPALACE_VERSION}",
        lambda folder: make_venv(folder, "--compile-bytecode", *requirements),
    )
    model = root / ".cache" / "chroma" / "onnx_models" / "all-MiniLM-L6-v2" / "onnx"
    model.mkdir(parents=True)
    for name in MINILM_FILES.split():
        shutil.copy(hf_hub_download(MINILM, name), model)
    env = {"PATH": os.environ["PATH"], "HOME": str(root), "HF_HUB_OFFLINE": "1"}
    env |= {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}
    return measure(env, program(venv, "mempalace"), "mine", logs, "--mode", "convos")


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds beam/, as for benchmarks.quality")
    parser.add_argument("--exchanges", type=int, default=600)
    parser.add_argument("--alone", action="store_true", help="leave MemPalace out")
    chosen = parser.parse_args()
    if chosen.data is None:
        print("Skipped: this needs BEAM. Pass --data.")
        return 0
    conversations = sample(chosen.data, 40 if chosen.quick else chosen.exchanges)
    exchanges = list(chain.from_iterable(conversations))
    programs = {"`dsh-neatmem learn`": ours}
    if not chosen.alone:
        programs[f"MemPalace {MEMPALACE_VERSION}"] = mempalace
    rows = []
    with scratch() as root:
        write_transcripts(root / "logs", conversations)
        for name, read in programs.items():
            took, processor = read(root, root / "logs")
            rows.append([name, f"{took:.1f}", f"{processor:.1f}", f"{len(exchanges) / took:.1f}"])
        strain = [] if chosen.quick else searches_meanwhile(root / "searched", root / "logs")
    characters = sum(len(each.user) + sum(map(len, each.assistant)) for each in exchanges)
    method = METHOD.format(exchanges=len(exchanges), characters=characters)
    table("Learning from logs", method, ["Program", "Time, s", "Processor, s", "Exchanges a second"], rows)
    if strain:
        table("Searching meanwhile", SEARCH_METHOD, ["Ratio", "Measured"], strain)
    return 0


if __name__ == "__main__":
    sys.exit(main())
