"""The page at /nexus: one ASGI app, served through `dsh web` or by `dsh-neatmem panel`."""
