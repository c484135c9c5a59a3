"""Word lists for search: which words say nothing about a topic, and which say little."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP = words("""
    a about above after again against ago all almost along already also although always am among an and
    another any anybody anyone anything anyway are aren't around as at be because been before being below
    besides between both but by can can't cannot could couldn't did didn't do does doesn't doing don't done
    down during each either else even ever every everyone everything few for from further had hadn't has
    hasn't have haven't having he her here hers herself him himself his how however i if in instead into is
    isn't it its itself just least less let many may maybe me might mine more most much must my myself neither
    never no nor not nothing now of off often on once only onto or other others our ours ourselves out over
    own per perhaps please quite rather really same shall she should shouldn't since so some somebody someone
    something sometimes still such than that the their theirs them themselves then there these they this those
    though through to too toward towards under until up upon us usually very via was wasn't we were weren't
    what whatever when where whether which while who whom whose why will with within without won't would
    wouldn't yet you your yours yourself
""")

# Greetings, thanks and assent.
CHATTER = words("""
    absolutely agreed ah aha alright amazing appreciate appreciated awesome aww brilliant bye cheers congrats
    congratulations cool definitely exactly excellent fantastic glad goodbye goodnight gotcha great ha haha
    hello hey hi hm hmm indeed lgtm lol nah nice nope np oh ok okay omg oops perfect sorry sure thank thanks
    thx totally um welcome whoa wonderful woohoo wow yay yea yeah yep yes yo yup
""")

LIGHT = words("""
    able actually add ahead answer ask back bad begin best better big bit call change check come consider
    continue could create current currently day describe different difference easy end explain fact feel find
    fine first fix get give go good happen hard help high idea important keep kind know large last later like
    likely list little long look lot low make mean mention mind name need new next old one part people place
    possible put question recent recently recommend remember remind right run say see seem set share show
    simple small sort sound start stuff suggest take talk tell thing think three time today try two type
    understand use want way well wonder work write wrong year
""")

# Inflections that a stemmer cannot undo.
BASE_FORMS = dict(
    pair.split(":")
    for pair in words("""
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

# Chinese has no spaces, so these are cut out of a text wherever they stand, longest first.
HAN_STOP_WORDS = words("""
    为什么 怎么样 什么样 什么时候 是不是 有没有 能不能 要不要 可不可以 怎么回事 告诉我 什么 怎么 怎样 如何
    哪里 哪儿 哪个 哪些 哪种 多少 多久 我们 你们 他们 她们 咱们 自己 这个 那个 这些 那些 这样 那样 这里 那里
    一个 一下 一些 一点 一种 可以 应该 需要 已经 还是 或者 但是 因为 所以 如果 然后 而且 就是 现在 请问 帮我
    知道 记得 觉得 关于 比较 非常 特别 一般 平时 时候 东西 好像 是否 谢谢 你好 您好 早上好 下午好 晚上好 好的
    继续 没事 算了 一直 到底 其实 目前 什麼 怎麼 我們 這個
""")
HAN_CHATTER = words(
    "好 好的 谢谢 你好 您好 继续 没事 算了 可以 是 是的 对 嗯 哦 啊 不 什么 哈 哈哈 嗯嗯 然后"
)
HAN_STOP = frozenset(
    "我你您他她它的了是吗呢吧啊呀哦嗯哈啦嘛么在有和与及或就都也还又很太把被给让对从向于之这那哪谁几个些不没请得着過这這嗎"
)
HAN_LIGHT = frozenset(
    "零一二三四五六七八九十百千万两大小多少上下中来去到为以要会能可想说做用好人时年天地过里再最更等后前出开成写看点次种"
)
