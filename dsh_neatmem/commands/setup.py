"""Commands that put the plugin into a host, or start a host or a server."""

from ..dsh import profile as profiles
from ..errors import InputError
from .common import count
from .table import Call, Result, arg, command


def _profile(call: Call) -> str:
    if call.profile is not None:
        return call.profile
    match [name for name in profiles.installed_profiles(call.home) if name != profiles.CHAT_PROFILE]:
        case [only]:
            return only
        case names:
            have = f" These have the plugin: {', '.join(names)}." if names else ""
            raise InputError(f"Name the DSH profile, as in `--profile web` for `dsh web`.{have}")


@command(
    "install",
    "Add the plugin to a DSH profile, or upgrade it there",
    arg("--server", "`bundled`, or a NeatMem server's URL; by default the one in use, else bundled"),
    shell_only=True,
)
def install(call: Call, server: str | None) -> Result:
    from ..dsh import install as installer
    from ..dsh.predecessors import advice
    from ..history.logs import count_dsh_logs

    profile = _profile(call)
    done = installer.install(call.home, profile, server)
    version, folder = profiles.installed_version(call.home, profile), profiles.profile_dir(call.home, profile)
    notes = [
        *advice(call.home, profile, done.replaced),
        *filter(None, [installer.fetch_model(done.settings)]),
    ]
    if past := count_dsh_logs(call.home):
        found = count(past, "past conversation", "past conversations")
        notes.append(f"This home has {found}. To start with a memory of them, run `dsh-neatmem learn`.")
    data = {"profile": profile, "version": version, "server": done.server, "replaced": done.replaced}
    return Result(
        data | {"notes": notes},
        f"Installed dsh-neatmem {version} in {folder}. Restart DSH to load it.\n"
        f"Server: {done.server}, because {done.reason}.",
        *notes,
    )


@command("uninstall", "Take the plugin out of a DSH profile, and keep the data", shell_only=True)
def uninstall(call: Call) -> Result:
    from ..context import data_folder
    from ..dsh import install as installer

    profile = _profile(call)
    removed = installer.uninstall(call.home, profile)
    said = f"Removed the plugin from profile {profile}. Your data stays in {data_folder(call.home)}."
    return Result(
        {"profile": profile, "removed": removed},
        said if removed else f"Profile {profile} does not have the plugin, so nothing changed.",
    )


@command(
    "serve",
    "Serve the bundled memory server on a port",
    arg("--host", "the address to listen on; beyond loopback it needs an API key", default="127.0.0.1"),
    arg("--port", "the port; 0 picks a free one", type=int, default=8790),
    arg("--data", "the store's folder; by default the bundled server's", metavar="DIR"),
    arg("--api-key", "the key that clients must send; DSH_NEATMEM_API_KEY keeps it out of `ps`"),
    arg("--model", "a hub name, a folder, or `none`; by default DSH_NEATMEM_EMBEDDING_MODEL"),
    shell_only=True,
)
def serve(
    call: Call, host: str, port: int, data: str | None, api_key: str | None, model: str | None
) -> Result:
    from ..config import load_settings
    from ..context import data_folder, embedding_model
    from ..dsh.install import require_server_extra

    require_server_extra()
    from fake_server import ServerError
    from fake_server.serve import serve as listen

    settings = load_settings({"apiKey": api_key, "embeddingModel": model})
    folder = call.path(data) if data else data_folder(call.home)
    try:
        listen(host, port, folder, settings.api_key.get_secret_value(), embedding_model(settings))
    except ServerError as error:
        raise InputError(str(error)) from error
    return Result({"data": str(folder)})


@command("chat", "Talk in DSH, and see what each turn recalls", shell_only=True)
def chat(call: Call) -> Result:
    from ..dsh.chat import chat as converse

    if call.profile not in (None, profiles.CHAT_PROFILE):
        raise InputError(f"chat runs in a profile of its own, {profiles.CHAT_PROFILE}. Leave out --profile.")
    answered = converse(call.home, call.cwd)
    return Result({"answered": answered}, failed=not answered)
