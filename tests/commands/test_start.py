"""What a command in a shell loads before it answers."""

import os
import sys
from collections import defaultdict

from dsh_neatmem.commands.table import commands
from rigs import run
from rigs.plugin import Plugin

LIST_AND_NAME_MODULES = "import sys; from dsh_neatmem.cli import main; main(); print(*sys.modules)"


def test_a_listing_loads_nothing_that_only_search_or_other_commands_need(tmp_path):
    plugin = Plugin(tmp_path, "bundled")
    plugin.remember("The deploys go out on Tuesdays.")

    printed = run(sys.executable, "-c", LIST_AND_NAME_MODULES, "list", env=os.environ | plugin.env).stdout

    assert "The deploys go out on Tuesdays." in printed
    unneeded = {
        "filelock",
        "uvicorn",
        "rich.console",
        "dsh_neatmem.instructions",
        "dsh_neatmem.privacy.secrets",
    }
    assert unneeded.isdisjoint(printed.split())


def test_commands_that_share_their_first_word_share_a_module():
    """Only the modules up to the first that has the word are imported."""
    modules = defaultdict(set)
    for name, found in commands(shell=True).items():
        modules[name.split()[0]].add(found.run.__module__)

    assert [word for word, found in modules.items() if len(found) > 1] == []
