"""Word lists for search: the words that say little about a topic, and irregular forms."""

from dsh_neatmem.text.patterns import pattern, word_set

LIGHT = word_set("""
    able actually add ahead answer ask back bad begin best better big bit call change check come consider
    continue could create current currently day describe different difference easy end explain fact feel find
    fine first fix get give go good happen hard help high idea keep kind know large last later like
    likely list little long look lot low make mean mention mind name need new next old part people place
    possible put question recent recently recommend remember remind right run say see seem set share show
    simple small sort sound start stuff suggest take talk tell thing think three time today try two type
    understand use want way well wonder work write wrong year
""")

# Inflections that a stemmer cannot undo.
BASE_FORMS = dict(
    pair.split(":")
    for pair in word_set("""
        ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
        built:build came:come caught:catch children:child chose:choose chosen:choose colour:color
        colours:color dad:father drank:drink drawn:draw drew:draw driven:drive drove:drive eaten:eat
        fav:favorite fave:favorite favourite:favorite favourites:favorite fed:feed feet:foot fell:fall
        felt:feel flew:fly flown:fly forgot:forget forgotten:forget fought:fight found:find gave:give
        given:give gone:go got:get gotten:get grew:grow grown:grow heard:hear held:hold kept:keep kid:child
        kids:child knew:know known:know learnt:learn led:lead lost:lose made:make meant:mean men:man met:meet
        mice:mouse mom:mother mum:mother paid:pay ran:run ridden:ride rode:ride said:say sang:sing sat:sit
        saw:see seen:see sent:send slept:sleep sold:sell spent:spend spoke:speak spoken:speak stood:stand
        sung:sing swam:swim taken:take taught:teach teeth:tooth thought:think threw:throw told:tell took:take
        understood:understand went:go woke:wake women:woman won:win wore:wear worn:wear written:write
        wrote:write
    """)
)

HAN_LIGHT = frozenset(
    "零一二三四五六七八九十百千万两大小多少上下中来去到为以要会能可想说做用好人时年天地过里再最更等后前出开成写看点次种"
)

# Words that tell the assistant to go on, or point at a problem in view. Alone, they name no topic.
URGING = pattern(r"""
    \b(?:go\ (?:ahead|on|for\ it)|continue|proceed|resume|carry\ on|keep\ (?:going|at\ it)|move\ on
       |next(?:\ step)?|retry|(?:try|run|do)\ (?:it|that|this|so|again)|finish\ (?:it|up)
       |(?:sounds|looks)\ good|pls|plz|fix\ (?:it|this|that)
       |(?:this|that|the|same|another|an?)\ (?:error|problem|issue|bug)s?)\b
  | [报出]错了|有问题|检查|排查|解决|修复
  | 继续|接着|往下|下一步|重试|再试(?:试|一次|一下)|再来(?:一次|一遍)?|开始吧|执行|没问题|做吧|改吧
  | 就这[么样][做办改]? | ^\s*[yn]\W*$
""")
