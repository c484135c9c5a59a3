"""The host makes backups by itself, and a lost store costs no turn."""

from rigs import wait_until
from rigs.host import recalls


def test_a_lost_store_is_told_and_restored_with_what_was_said_meanwhile(home2):
    home2.install("bundled")
    home2.configure(idleFlushMs=200)  # a backup waits until no conversation is under way
    folder = home2.path / "neatmem"
    home2.cli("remember", "The staging database is called walrus.", "--scope", "user")
    with home2.open() as host:
        host.run("ok")
        wait_until(lambda: list(folder.glob("backups/ledger-*.sqlite")))
    for file in folder.glob("server.sqlite*"):
        file.unlink()

    with home2.open() as host:
        [notice] = recalls(host.run("The production database is called narwhal."))
        assert "missing or empty" in notice
    assert "walrus" in (folder / "USER.md").read_text()

    home2.cli("backups", "restore", "--yes")
    home2.cli("outbox", "retry")
    listed = home2.cli("list").stdout
    assert "walrus" in listed and "narwhal" in listed
