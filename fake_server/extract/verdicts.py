"""Filing a text that is already a memory."""

from dsh_neatmem.text.junk import junk_reason
from fake_server.extract import outcomes, transcripts
from fake_server.extract.exchange import ASSISTANT, PASTED, Exchange, Statement, Verdict
from fake_server.extract.parts import lines_of
from fake_server.extract.pasted import own_lines
from fake_server.extract.reading import read_exchange
from fake_server.extract.sorting import Use, as_lasting, sort_whole
from fake_server.extract.statements import KINDS, reach_of, strength_of
from fake_server.judge.judge import Judge
from fake_server.judge.labels import INFORMATIVE, Label, Role
from fake_server.text.terms import fold, meaningful

# An old memory that is sorted as chatter is no longer recalled, so the judge must be surer than usual.
_SURELY_WORTHLESS = 0.8


def judge_text(text: str, judge: Judge) -> Verdict:
    """The kind and reach of a text that the user wrote to be remembered. It is never chatter."""
    piece = sort_whole(text, judge)
    if piece.use is Use.ACCOUNT:
        return Verdict("episode")
    if piece.use not in (Use.RULE, Use.FACT):
        piece = as_lasting(text, judge)
    return Verdict(KINDS[piece.use], reach=reach_of(piece), strength=strength_of(piece))


def judge_memory(text: str, role: Role, source: Exchange | None, judge: Judge) -> Verdict:
    """How a memory of an earlier release would be filed today, given the exchange that it came from."""
    if role == "assistant":
        wanted = (Label.OUTCOME, Label.ADVICE)
        is_outcome = not junk_reason(text) and outcomes.episode_of(text, "", "", judge, wanted)
        return Verdict("episode" if is_outcome else "chatter", ASSISTANT)
    if source is None:
        return _without_source(text, judge)
    if label := transcripts.speaker_label(source.said, source.nearby):
        return Verdict("episode", label.name)
    statements = [found for found in read_exchange(source, judge).statements if found.source == "user"]
    if statement := next((found for found in statements if _words(text) <= _words(found.text)), None):
        return _as_part_of(statement, text)
    own_words = " ".join(line.text for line in own_lines(lines_of(source.said), judge))
    if not _words(text) <= _words(own_words) and _words(text) <= _words(source.said):
        return Verdict("episode", PASTED)
    if statement := next((found for found in statements if _words(found.claim) <= _words(text)), None):
        return _verdict(statement)
    return _without_source(text, judge)


def _words(text: str) -> set[str]:
    return meaningful(text) or {fold(text)}


def _verdict(statement: Statement) -> Verdict:
    return Verdict(
        statement.kind, statement.speaker, statement.reach, statement.strength, statement.expires_at
    )


def _as_part_of(statement: Statement, text: str) -> Verdict:
    """An item that lost its lead-in may say the opposite of the rule: "Force-push to main"."""
    lead_in, colon, _ = statement.text.replace("：", ": ").partition(": ")
    has_lost_lead_in = bool(colon) and not _words(lead_in) <= _words(text)
    if statement.kind == "rule" and has_lost_lead_in:
        return Verdict("chatter")
    return _verdict(statement)


def _without_source(text: str, judge: Judge) -> Verdict:
    """Nothing shows that the user meant it as a rule, so it is at most a fact."""
    piece = sort_whole(text, judge)
    if piece.use in (Use.RULE, Use.FACT):
        return Verdict("fact")
    is_worthless = piece.use is not Use.ACCOUNT and piece.chances.of(*INFORMATIVE) <= 1 - _SURELY_WORTHLESS
    return Verdict("chatter" if is_worthless or junk_reason(text) else "episode")
