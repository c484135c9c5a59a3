"""The quality benchmark runs from end to end, on a history small enough to score by eye."""

import json
import sys

from rigs import REPO, run

RULE = "From now on, always start variable names with 'vr_'."
TOLD = "The nightly ledger export to Frankfurt takes forty minutes on the old cluster."
NEVER_TOLD = "Our kitchen has a blue kettle that whistles whenever it boils."


def test_each_figure_counts_what_was_shown_and_what_was_not(tmp_path):
    history = {"conversations": [[[RULE, "Understood."], [TOLD, "I see."]]]}
    rules = ["always start variable names with 'vr_'", "always start method names with 'vr_'"]
    tasks = [{"prompt": "Write a sorting function.", "rule": rule, "outdated": []} for rule in rules]
    questions = [{"prompt": "How long does the ledger export take?", "evidence": [TOLD, NEVER_TOLD]}]
    for folder, content in {"memorycode": {"tasks": tasks}, "beam": {"questions": questions}}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "one.json").write_text(json.dumps(history | content))
    (tmp_path / "conversations").mkdir()

    options = ["--data", tmp_path, "--systems", "bundled", "bm25-5", "--measures", "rules", "evidence"]
    printed = run(sys.executable, "-m", "benchmarks.quality", *options, cwd=REPO).stdout
    assert "| Coding rule in view (MemoryCode) | 0.50 of 2 | 0.00 of 2 |" in printed
    assert "| Evidence found (BEAM) | 0.50 of 1 | 0.50 of 1 |" in printed
