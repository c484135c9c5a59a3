"""Everyday sentences with nothing in common. What a model sees in all of them is not meaning."""

_ENGLISH_STATEMENTS = """
I usually walk to the market on Saturdays. | My uncle repairs old clocks.
We agreed to split the bill evenly. | The report is due at the end of the quarter.
I don't like waiting in queues. | Our printer is on the second floor. | The build takes about ten minutes.
She painted the fence green last spring. | I prefer a window seat.
The function returns an empty string on failure. | It rained all through the concert.
I have two older brothers. | That sounds like a really good plan, well done!
The landlord raised the deposit. | We keep the logs for a while. | I was so nervous before the ceremony.
The museum closes early in winter. | I never learned to whistle. | He scored twice in the second half.
The script needs admin rights. | My neighbour grows pumpkins. | I finally cleaned out the garage yesterday.
Tickets are cheaper if you book ahead. | I love the smell of rain.
"""
_ENGLISH_PROMPTS = """
What time does the pharmacy open? | How do I remove a stain from a carpet? | Can you rename this variable?
Where did I leave my umbrella? | Who is coming to the workshop? | Write a short note to the caretaker.
Why does the engine make that noise? | Which envelope size do I need? | Tell me about medieval castles.
What did she say about the contract? | How many chairs are there? | Suggest a title for my essay.
Is it safe to delete this folder? | When was the bridge built? | Help me sort these numbers.
What are some good ways to fold a shirt? | Explain how a compass works. | Do I need a permit for a shed?
What is my locker number? | Show me an example of a loop. | How much does postage cost?
What would you recommend? | Find the mistake in this paragraph. | What happened at the parade?
"""
_CHINESE_STATEMENTS = """
我周末常去菜市场。 | 我舅舅会修钟表。 | 我们说好了费用平摊。 | 报告月底之前要交。 | 我不喜欢排队。
打印机在二楼。 | 编译一次大概要十分钟。 | 她去年把栅栏刷成了绿色。 | 我更愿意坐靠窗的位置。
这个函数失败时返回空字符串。 | 演出的时候一直在下雨。 | 我有两个堂弟。 | 这个主意真不错！ | 房东把押金提高了。
典礼之前我特别紧张。 | 博物馆冬天关门比较早。 | 我一直没学会吹口哨。 | 他下半场进了两个球。
这个脚本需要管理员权限。 | 他家院子里有棵枣树。 | 昨天终于把仓库收拾干净了。 | 提前订票会便宜一些。
我很喜欢雨后的味道。 | 小周的字写得很漂亮。
"""
_CHINESE_PROMPTS = """
药店几点开门？ | 地毯上的污渍怎么去掉？ | 能把这个变量改个名吗？ | 我的雨伞放哪儿了？ | 谁会来参加讲座？
给物业写一张便条。 | 发动机为什么有异响？ | 我需要多大的信封？ | 讲讲中世纪的城堡。 | 她对合同是怎么说的？
一共有多少把椅子？ | 给我的文章想个标题。 | 这个文件夹可以删吗？ | 这座桥是什么时候建的？
帮我把这些数字排个序。 | 叠衬衫有什么好办法？ | 说明一下指南针的用法。 | 搭棚子需要审批吗？
我的储物柜是几号？ | 举一个循环的例子。 | 邮费要多少钱？ | 你有什么建议？ | 找出这段话里的错误。
庙会上发生了什么？
"""


def _split(text: str) -> list[str]:
    return [sentence for line in text.strip().splitlines() for sentence in line.split(" | ")]


# By script: statements, then prompts.
BACKGROUND = {
    "latin": (_split(_ENGLISH_STATEMENTS), _split(_ENGLISH_PROMPTS)),
    "han": (_split(_CHINESE_STATEMENTS), _split(_CHINESE_PROMPTS)),
}
