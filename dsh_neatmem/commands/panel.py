"""The panel without a host."""

import secrets

from .table import Call, Result, arg, command


@command(
    "panel",
    "Serve the panel on this machine, and print its address",
    arg("--port", "the port; by default a free one", type=int, default=0),
    shell_only=True,
)
def panel(call: Call, port: int) -> Result:
    from ..panel.access import ROOT, TokenLogin
    from ..panel.serve import listen, serve

    settings = call.settings()
    with listen(port) as listener:
        login = TokenLogin(secrets.token_urlsafe(32), listener.getsockname()[1])
        address = f"http://127.0.0.1:{login.port}{ROOT}?token={login.token}"
        print(f"The panel is at {address}\nPress Ctrl-C to stop it.", flush=True)
        serve(listener, call.home, settings.model_copy(update={"webui_allow_remote": False}), login)
    return Result({"port": login.port})
