"""What a user does, for the tests of installing and moving in."""

import json
import os
import re
import shlex
import shutil

from rigs import REPO, run, wait_until
from rigs.envs import pnpm_folder
from rigs.host import CLI

FACT = "Our staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def tell(home, fact=FACT):
    with home.open() as host:
        assert host.run(fact).finish_reason == "completed"


def wait_for_recall(home, host, question=QUESTION, answer="6543"):
    """Ask in new conversations until the model is given the answer. A cold worker can miss the first."""

    def model_was_told():
        host.run(question)
        return any(answer in text for text in home.model.requests[-1].texts("user"))

    wait_until(model_was_told, f"{answer!r} to be recalled", timeout=200, interval=1)


def assert_recalled(home, question=QUESTION, answer="6543"):
    with home.open() as host:
        wait_for_recall(home, host, question, answer)


def assert_a_fact_crosses_conversations(home):
    tell(home)
    assert_recalled(home)


def commit(folder):
    author = "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    run("git", "add", "--all", cwd=folder)
    run("git", *author, "commit", "--quiet", "--no-verify", "--message", "Snapshot", cwd=folder)


def documented(page):
    """The shell commands of a page under docs/, by heading."""
    _, *parts = re.split(r"^#+ (.*)$", (REPO / "docs" / page).read_text("utf-8"), flags=re.M)
    sections = zip(parts[::2], parts[1::2], strict=True)
    blocks = {heading: re.findall(r"```sh\n(.*?)```", text, re.S) for heading, text in sections}
    return {heading: "".join(found).splitlines() for heading, found in blocks.items() if found}


def follow(home, page, heading, *, cwd=None, server=None):
    """Run a section's commands on the `sdk` profile, in this home and on this server. Returns each output."""
    cwd, printed = cwd or home.workspace, []
    ours = {"web": "sdk", "~/.dsh": home.path, "git+file://$PWD": f"git+{cwd.as_uri()}"}
    ours["http://localhost:8790"] = server
    for line in documented(page)[heading]:
        program, *arguments = (ours.get(word, word) for word in shlex.split(line))
        if program == "dsh":
            done = home.dsh(*arguments, cwd=cwd)
        else:
            done = home.run(find(program), *arguments, cwd=cwd)
        printed.append(done.stdout)
    return printed


def find(program):
    """The program that a shell would run; the project's own `dsh-neatmem` if a test installed none."""
    folders = [os.environ["PATH"], str(pnpm_folder()), str(CLI.parent)]
    return shutil.which(program, path=os.pathsep.join(folders))


def write_plugin(folder, name, row, config=None):
    """A DSH bundle called `name`, whose one row says on stderr that it loaded."""
    folder.mkdir(parents=True)
    manifest = {"name": name, "version": "1.0.0", "type": "module", "main": "index.js"}
    manifest["dsh"] = {"bundle": {"patch": "cordis.patch.yml"}}
    (folder / "package.json").write_text(json.dumps(manifest))
    rows = [{"id": row, "name": name, "config": config or {}}]
    (folder / "cordis.patch.yml").write_text(json.dumps([{"insert": rows}]))
    (folder / "index.js").write_text(f"export async function apply() {{ console.error('loaded {name}') }}")
    return folder
