"""Stop words: those that say nothing about a text's topic."""

from .patterns import word_set

STOP_WORDS = word_set("""
    a about above after again against ago all almost along already also although always am among an and
    another any anybody anyone anything anyway are aren't around as at be because been before being below
    besides between both but by can can't cannot could couldn't did didn't do does doesn't doing don't done
    down during each either else enough even ever every everyone everything few for from further had hadn't
    has hasn't have haven't having he her here hers herself him himself his how however i i'd i'll i'm i've
    if in inside instead into is isn't it its itself just least less let many may maybe me might mine more
    most much must my myself neither never no nobody nor not nothing now of off often on once one only onto
    or other others our ours ourselves out over own per perhaps please quite rather really same shall she
    should shouldn't since so some somebody someone something sometimes somewhere still such than that the
    their theirs them themselves then there these they this those though through to too toward towards under
    until up upon us usually very via was wasn't we we'll we're we've were weren't what whatever when where
    whether which while who whom whose why will with within without won't would wouldn't yes yet you you'll
    you're you've your yours yourself
""")

# Greetings, thanks and assent.
CHATTER = word_set("""
    absolutely agreed ah aha alright amazing appreciate appreciated awesome aww brilliant bye cheers congrats
    congratulations cool definitely exactly excellent fantastic glad goodbye goodnight gotcha great ha haha
    hello hey hi hm hmm indeed lgtm lol nah nice nope np oh ok okay omg oops perfect sorry sure thank thanks
    thx totally um welcome whoa wonderful woohoo wow yay yea yeah yep yes yo yup
""")

# Chinese has no spaces, so these are cut out of a text wherever they stand, longest first.
HAN_STOP_WORDS = word_set("""
    为什么 怎么样 什么样 什么时候 是不是 有没有 能不能 要不要 可不可以 怎么回事 告诉我 什么 怎么 怎样 如何
    哪里 哪儿 哪个 哪些 哪种 多少 多久 我们 你们 他们 她们 咱们 自己 这个 那个 这些 那些 这样 那样 这里 那里
    一个 一下 一些 一点 一种 可以 应该 需要 已经 还是 或者 但是 因为 所以 如果 然后 而且 就是 现在 请问 帮我
    知道 记得 觉得 关于 比较 非常 特别 一般 平时 时候 东西 好像 是否 谢谢 你好 您好 早上好 下午好 晚上好 好的
    继续 没事 算了 一直 到底 其实 目前 什麼 怎麼 我們 這個
""")
HAN_CHATTER = word_set(
    "好 好的 谢谢 你好 您好 继续 没事 算了 可以 是 是的 对 嗯 哦 啊 不 什么 哈 哈哈 嗯嗯 然后"
)
HAN_STOP_CHARACTERS = frozenset(
    "我你您他她它的了是吗呢吧啊呀哦嗯哈啦嘛么在有和与及或就都也还又很太把被给让对从向于之这那哪谁几个些不没请得着過这這嗎"
)
