"""With the default models, a prompt sent straight after the host starts gets what a later one would."""

import fake_server
from dsh_neatmem.model.block import PART_LABELS
from rigs.host import recalls

FACT, IN_OTHER_WORDS = "The customer records are kept in Postgres.", "Which database holds our client data?"


def hits_of_a_first_prompt(home):
    with home.open() as host:
        block = "".join(recalls(host.run(IN_OTHER_WORDS)))
    return block.partition(PART_LABELS["search"])[2]


def test_a_first_prompt_is_searched_by_meaning_in_what_a_short_run_said(home2):
    fake_server.fetch_model(fake_server.DEFAULT_MODEL)
    home2.install()
    home2.configure(embeddingModel=fake_server.DEFAULT_MODEL)
    with home2.open() as host:
        host.run(FACT)
    assert FACT in hits_of_a_first_prompt(home2)
    home2.configure(embeddingModel="none")
    assert FACT not in hits_of_a_first_prompt(home2)
