"""Judges on real models, from the hub's cache or downloaded on first use."""

from functools import cache

import fake_server
from fake_server.embed.cache import prepared
from fake_server.embed.encoder import Encoder
from fake_server.judge.judge import Judge


def encoder_of(model):
    fake_server.fetch_model(model)
    return Encoder(prepared(model))


@cache
def default_judge():
    return Judge(encoder_of(fake_server.DEFAULT_MODEL))
