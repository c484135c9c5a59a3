"""Explicit requests to keep something out of memory: "don't remember this", and "forget that…"."""

import re

from .patterns import one_of, pattern

# An order starts a clause. That keeps out "I don't remember this function".
_CLAUSE_START = r"""
    (?: ^ | (?<=[\n.!?,;:(—–。！？，；：（]) | (?<=\ -) | (?<=\ but) | (?<=\ and)(?=\ please|\ forget) )
    [ \t]{0,4}"""
_LEAD_IN = one_of("""
    please, pls, but, and, just, oh, ok, okay, also, now, btw, actually, can you, could you, would you,
    you can, i want you to, i need you to, i['’]d like you to, i would like you to
""")
_ORDER = rf"{_CLAUSE_START} (?:{_LEAD_IN},?\ ){{0,4}}"
_DO_NOT = one_of("don['’]?t, do not, never, no need to, you don['’]?t need to, you needn['’]?t, not")
_THIS = r"""
    (?:(?:any\ of\ )?(?:this|that|it)|the\ (?:following|above|next\ \w+)|what\ (?:i|follows)[\w'’\ ]{0,30})
    (?:\ (?:one|part|bit|message|info|information|conversation|chat))?"""
_OUR_MEMORY = r"(?:your\ (?:long-term\ )?|long-term\ )(?:memory|memories|notes)"
_CLAUSE_END = r"(?=\ ?(?:please)?\s*(?:$|[\n.!?,;:)—–。！？，；：）-]|but\b))"

_NOT_FOR_KEEPING = pattern(rf"""
    {_ORDER} (?: {_DO_NOT}\ (?:remember|memori[sz]e)\ {_THIS} {_CLAUSE_END}
               | {_DO_NOT}\ (?:remember|memori[sz]e)\ (?:that|this)\ (?=i\b|my\b)
               | {_DO_NOT}\ (?:save|store|record|keep|put|add)\ {_THIS}\ (?:in|to|into)\ {_OUR_MEMORY}
               | {_DO_NOT}\ (?:save|store|record)\ this (?=,?\ but\ (?:i|my)\b)
               | keep\ {_THIS}\ (?:out\ of\ {_OUR_MEMORY}|off\ the\ record)
               | (?:this\ is\ )?off\ the\ record {_CLAUSE_END} )
  | (?:这个?|这[件条句段][事话]?|下面的?|以下内容)?请?你?(?:别|不要|不用|不必|无需|勿)
      (?: (?:把.{{1,8}})?记(?:住|下来?)?(?:这个|这[件条句段些][事话]?|下面的?话?|以下内容)?[了哦啊哈]?
        | (?:把.{{1,8}})?(?:记|存|写|保存|记录)[到进入在]你?的?(?:长期)?记忆[里中]? )
      {_CLAUSE_END}
""")
_LEADS_ON = pattern(r"\s*(?:please)?\s*(?:[,:，：—–-]|but\b|i\b|my\b)\s*\S")

_REMOVE = one_of("delete, remove, erase, wipe, drop, clear, purge, scrub")
_REST_OF_CLAUSE = r"(?:(?!\ but\ |\ -\ )[^\n.!?,;—–。！？，；]|[.,](?=\w))*+ [.!?,;。！？，；]? [ \t]*"
_WITHIN_CLAUSE = r"[^\n.!?,;。！？，；]{0,120}?"
_REQUEST_TO_FORGET = pattern(rf"""
    (?: {_ORDER} (?: forget\ (?:that\ \w|the\ fact\b|(?:about\ )?my\b|i\b
                        |(?:what|everything|anything|all)\ (?:i|you|about)\b|where\ i\b)
                   | (?:stop\ remembering|unlearn)\b
                   | {_REMOVE}\ (?:the|that|your|any|all)\ (?:memory|memories)\ (?:that|about|of|saying)\b
                   | {_REMOVE}\ (?:what|everything|anything)\ you\ (?:know|remember)\b
                   | (?:{_REMOVE}|forget)\ {_WITHIN_CLAUSE}\ from\ {_OUR_MEMORY} )
      | {_CLAUSE_START} (?:请|你|麻烦|帮我){{0,3}}
            (?: 忘掉(?:我|关于|刚才|之前) | 把{_WITHIN_CLAUSE}忘掉(?!了)
              | (?:删除|删掉|清除|去掉){_WITHIN_CLAUSE}(?:的|那条|这条)记忆
              | 把{_WITHIN_CLAUSE}记忆[里中]?(?:删|清|去掉) )
        # 忘了 and 忘记 also mean "forgot", so they count only in a polite order.
      | {_CLAUSE_START} (?: (?:请|麻烦|帮我)你? | (?={_WITHIN_CLAUSE}吧) )
            (?: 忘[了记](?:我|关于|刚才|之前) | 把{_WITHIN_CLAUSE}忘[了记] ) )
    {_REST_OF_CLAUSE}
""")
_REMOVAL = pattern(r"""
    \b(?:forg[eo]t\w*|delet\w+|remov\w+|eras\w+|wip\w+|drop\w*|purg\w+|scrub\w*|scratch|rid|trash\w*
        |remember\w*|memor\w+|record)\b
  | [忘删]|清除|去掉|记[住忆着录]
""")


def without_asides(text: str) -> tuple[str, list[str]]:
    """`text` without what the user asks us not to remember, and that part."""
    cue = _NOT_FOR_KEEPING.search(text)
    if cue is None:
        return text, []
    before, after = text[: cue.start()], text[cue.end() :]
    starts_a_sentence = not re.search(r"[\w,，]\s*(?:but|and)?[ \t]*\Z", before[-20:])
    if starts_a_sentence and _LEADS_ON.match(after):
        return before, [after]
    # The cue stands alone or at the end, and may mean anything in the message.
    return "", [f"{before}\n{after}"]


def without_requests_to_forget(text: str) -> tuple[str, list[str]]:
    """`text` without its requests to forget something, and those requests. They name what is to go."""
    requests = [found[0] for found in _REQUEST_TO_FORGET.finditer(text)]
    if not requests:
        return text, []
    return _REQUEST_TO_FORGET.sub(" ", text).strip(), requests


def speaks_of_removal(sentence: str) -> bool:
    """A loose test, for a turn in which a memory is known to have been deleted."""
    return _REMOVAL.search(sentence) is not None
