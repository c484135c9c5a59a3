"""With the default models, a prompt sent straight after the host starts gets what a later one would."""

import fake_server
from rigs import wait_until
from rigs.host import recalls

FACT, IN_OTHER_WORDS = "The customer records are kept in Postgres.", "Which database holds our client data?"


def hits_of_a_first_prompt(home):
    with home.open() as host:
        block = "".join(recalls(host.run(IN_OTHER_WORDS)))
    return "\n".join(line for line in block.splitlines() if " record, " not in line)


def test_a_first_prompt_is_searched_by_meaning_in_what_a_short_run_said(home2):
    fake_server.fetch_model(fake_server.DEFAULT_MODEL)
    home2.install()
    home2.configure(embeddingModel=fake_server.DEFAULT_MODEL)
    with home2.open() as host:
        host.run(FACT)
    # Each try is the first prompt of a new host. On a busy machine the models may outlast a turn's deadline.
    wait_until(lambda: FACT in hits_of_a_first_prompt(home2), "a first prompt to find it", timeout=120)
    home2.configure(embeddingModel="none")
    assert FACT not in hits_of_a_first_prompt(home2)
