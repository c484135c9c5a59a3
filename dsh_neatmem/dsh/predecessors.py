"""What `install` tells the users of the three plugins that this one succeeds."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import profile as profiles
from .profile import PACKAGE, PATCH_FILE, ROW_ID


def shell_line(*words: object) -> str:
    """A command that can be pasted into this system's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(word) for word in words])


def advice(home: Path, profile: str, replaced: list[str]) -> Iterator[str]:
    for package in replaced:
        yield f"The profile no longer loads {package}, whose place this plugin takes. Its data is untouched."
    for name in profiles.predecessors(home, profile):
        yield f"Your {PATCH_FILE} still loads {name}, which clashes with this plugin. Delete that entry."
    for patch in profiles.user_patches(home, profile):
        if patch.get("id") == ROW_ID and patch.get("name") not in (None, "", PACKAGE):
            yield (
                f"DSH now skips your {ROW_ID} entry in {PATCH_FILE}, as it names {patch['name']}. "
                "Delete its `name:` line to keep that config."
            )
    storages = home / "storages"
    if (storages / "nexus_memory" / "atoms").is_dir() or (storages / "nexus_memory.json").is_file():
        command = shell_line(PACKAGE, "import", home, "--profile", profile)
        yield f"This home holds memories of dsh-nexus. If you have not yet imported them:\n  {command}"
    if profiles.INSTRUCTION_MEMORY in replaced:
        command = shell_line(PACKAGE, "instructions", "list")
        yield f"Your standing instructions stay at work, with no import. To see them:\n  {command}"
