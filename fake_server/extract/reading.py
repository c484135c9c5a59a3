"""An exchange to the statements worth remembering."""

from fake_server.extract import passages
from fake_server.extract.exchange import ASSISTANT, USER, Exchange, Kind, Reading, Statement
from fake_server.extract.transcripts import speaker_label
from fake_server.judge.judge import Judge


def read_exchange(exchange: Exchange, judge: Judge) -> Reading:
    """What to remember of `exchange`. It reads no store and writes nothing."""
    statements = []
    question = passages.asked(exchange.previous_reply or "".join(exchange.earlier[-1:]))
    if label := speaker_label(exchange.said, exchange.nearby):
        for passage in passages.from_transcript(exchange.said.removeprefix(label.prefix)):
            text = label.prefix + passage.text
            statements.append(
                Statement(text=text, kind="episode", speaker=label.name, source="user", context=question)
            )
    else:
        for passage in passages.from_user(exchange.said):
            kind: Kind = "fact" if passage.kind == "fact" else "episode"
            statements.append(
                Statement(text=passage.text, kind=kind, speaker=USER, source="user", context=question)
            )
    task = passages.asked(exchange.said)
    for passage in passages.from_assistant(exchange.reply):
        statements.append(
            Statement(text=passage.text, kind="episode", speaker=ASSISTANT, source="assistant", context=task)
        )
    return Reading(statements)
