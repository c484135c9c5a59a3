"""The forms of a clause in which the user speaks of their own person or standing preferences."""

from .patterns import one_of, pattern

STANDING = one_of("always, never, from now on, going forward, in future, in the future, by default")

_KIN = one_of("""
    wife, husband, partner, spouse, girlfriend, boyfriend, best friend, fiancée?, sons?, daughters?, kids?,
    children, baby, mother, father, mom, mum, dad, parents, brothers?, sisters?, grandma, grandpa,
    grandmother, grandfather, family, dogs?, cats?, pets?, puppy, kitten, parrot, rabbit, hamster
""")
_TRAIT = one_of("""
    (?:first |last |full |given |nick|sur)?name, birthday, date of birth, age, pronouns, time ?zone,
    home ?town, hobby, hobbies, (?:native|first) language, mother tongue, blood type, nationality, job title,
    occupation, profession, employer, e-?mail(?: address)?, phone number, home address, shoe size, height,
    (?:github|twitter) (?:handle|username), lucky number, car, diet, major, anniversary, working hours,
    (?:main |daily )?(?:editor|ide|shell|os), (?:favou?rite|preferred|go-to) [a-z]+(?: [a-z]+)?
""")
_CONDITION = one_of("""
    vegetarian, vegan, pescatarian, diabetic, dyslexic, autistic, deaf, blind, married, single, divorced,
    (?:red-green )?colou?r-? ?blind, retired, pregnant, (?:left|right)-handed, lactose[ -]intolerant,
    gluten-free, muslim, jewish, christian, buddhist, hindu, chinese, american, british, german, french,
    japanese, canadian, indian
""")
_ROLE = one_of("""
    developer, dev, engineer, programmer, designer, student, teacher, professor, researcher, scientist,
    analyst, doctor, nurse, lawyer, writer, manager, architect, consultant, freelancer, beginner, founder,
    accountant, artist, musician, chef, photographer, journalist, translator, sysadmin, sre, vegan,
    vegetarian, father, mother, dad, mom, parent, speaker, person, night owl, fan, runner, learner
""")
# Tools that go with the person. A database or a package manager goes with the project.
_OWN_TOOL = one_of("""
    vim, neovim, emacs, vs ?code, helix, zed, sublime, intellij, pycharm, zsh, fish, tmux, mac, macos,
    macbook, arch, dvorak, colemak, (?:dark|light) (?:mode|theme), screen reader, wheelchair, metric
""")
_HABIT = one_of("always, usually, normally, generally, typically, never")
_ADVERB = one_of(f"""
    {_HABIT}, often, rarely, mostly, really, also, still, much, strongly, absolutely, just, now, currently,
    personally, actually, originally, severely, very, a bit, do not, not, no longer, do
""")
_I = rf"i\ (?:{_ADVERB}\ )*"
_I_AM = rf"i\ am\ (?:{_ADVERB}\ )*"
_ALWAYS = rf"(?:i\ (?:want|would\ like|need)\ you\ to\ |you\ should\ )?(?:{STANDING}\ (?:please\ )?)+"
_SPEAK = one_of("answer, reply, respond, speak, talk, write to me, address me, explain things, greet")
_STYLE = one_of("emojis?, apologi[sz]e, jargon, bullet points, small talk, concise, brief, metric, celsius")
_WHICH = one_of("little, older, younger, eldest, oldest, youngest, big, two, twin")
_LIFE = one_of("is, are, was born, has, have, likes?, loves?, hates?, lives?, works (?:as|at|for), goes to")
_PASTIME = one_of("hiking, climbing, cooking, reading, running, swimming, painting, cycling, gaming, fishing")
_MALFUNCTION = rf"(?:not|(?!{_PASTIME})(?-i:[a-z]{{3,}}(?:ing|ed)))\b"
_MOOD = one_of("[a-z]+ing, done, sorry, back, here, ready, stuck, fine, good, sure, lost, confused")
_PLATFORM = one_of("postgres, python, rust, typescript, react, docker, aws, mysql, github, gitlab, node")
_NAME = r"(?-i:[A-Z][a-z]+(?:\ [A-Z][a-z]+)?)"

_ENGLISH = rf"""
    # Who they are
    my\ {_TRAIT}(?:\ of\ choice)?(?:\ is|\ are|'s|:)\ (?!{_MALFUNCTION}).+
  | (?!wh(?:at|o|ich|en|ere)|how\b).{{1,30}}\ is\ my\ (?:{_TRAIT}|{_KIN}(?:'s\ name)?)
  | {_I_AM}(?:{_CONDITION} | (?!{_MOOD}$){_NAME} | \d\d(?:\ years\ old)?)
  | {_I_AM}(?:(?:allergic|married)\ to|(?:based|fluent)\ in|from|afraid\ of|learning|called)\ .+
  | {_I_AM}an?\ (?:[\w+\#.-]+\ ){{0,3}}{_ROLE}(?:\ (?:at|in|from|with|of|by|based|living)\ .+)?
  | {_I_AM}in\ (?:the\ \S+\ time\ ?zone|(?:utc|gmt)\S*)
  | {_I}have\ (?:adhd|asthma|diabetes|dyslexia|\d+\ years\ of\ .+)
    # Family and pets
  | my\ (?:{_WHICH}\ )?{_KIN}(?:'s\ {_TRAIT})?(?:\ {_NAME})?\ {_LIFE}\ .+
  | {_I}(?:have|own)\ (?:an?|no|\d|two|three|four)\ (?:[\w-]+\ ){{0,3}}(?:{_KIN}|allergy)
      (?:\ (?:named|called)\ .+)?
    # How they live
  | {_I}(?:live|reside)\ (?:in|on|at|near|with|alone)\b.*
  | {_I}(?:grew\ up|was\ born|was\ raised|come\ from|graduated|majored|studied)\ .+
  | {_I}(?:moved|relocated)\ to\ (?!{_PLATFORM}){_NAME}(?:\ \w+){{0,3}}
  | {_I}work\ (?:as|at|for(?!\ \d)|remotely|from\ home|nights)\b.*
  | {_I}(?:speak|(?:cannot\ )?(?:eat|drink)|smoke|go\ by|wake\ up|get\ up|commute|play(?!\ around|\ with))\b.*
    # What they like and use
  | {_I}(?:prefer|like|love|enjoy|hate|dislike|adore|cannot\ stand)
      \ (?!(?:how|what|where|your?|to\ (?:see|know|add))\b).+
  | {_I}(?:use|am\ using|(?:have\ )?switched\ (?:back\ )?(?:from\ \w+\ )?to)\ (?:an?\ )?{_OWN_TOOL}\b.*
  | i\ {_HABIT}\ (?:use|write|code|indent|work|take)\ .+
    # How they want to be spoken to
  | (?:you\ can\ |just\ |{STANDING}\ |do\ not\ )?(?:call\ me|refer\ to\ me\ as|address\ me\ as)
      \ (?!(?:back|when|if|at|later|after|once|on)\b)\S+(?:\ \S+){{0,2}}
  | {_ALWAYS}{_SPEAK}\b(?!\ (?:with\ )?(?:an?\ )?(?:\d|json|http|error|status)|\ to\ (?!me)).*
  | {_ALWAYS}(?:(?:keep|make|give\ me)\ .*(?:answers|replies|responses) | .*\b{_STYLE}\b).*
  | {_SPEAK}(?:\ to|\ with)?(?:\ me)?\ (?:only\ )?in\ \w+\ {STANDING}
  | keep\ (?:your\ |all\ )*(?:answers|replies|responses)\ (?:short|brief|concise).*
  | (?:do\ not|stop)\ (?:ever\ )?(?:use|using)\ emojis?(?:\ in\ your\ \w+)?
"""

_KIN_ZH = one_of("""
    老婆, 老公, 妻子, 丈夫, 太太, 爱人, [女男]朋友, 儿子, 女儿, 孩子, 妈妈?, 爸爸?, 母亲, 父亲, 父母,
    哥哥?, 姐姐?, 弟弟?, 妹妹?, 小?狗狗?, 小?猫咪?, 宠物
""")
_TRAIT_ZH = one_of("""
    名字, 姓名, [英中]文名, 昵称, 生日, 年龄, 时区, 母语, 家乡, 老家, 爱好, 职业, 血型, 星座, 身高,
    邮箱, 手机号, 习惯, 编辑器
""")
_ROLE_ZH = one_of("""
    工程师, 程序员, 设计师, 学生, 研究生, 博士生?, 老师, 教师, 医生, 护士, 律师, 产品经理, 开发者?,
    分析师, 研究员, 架构师, 素食主义者, 素食者, 左撇子, 色盲, 色弱, 新手, 自由职业者?, [前后]端
""")
_ADVERB_ZH = one_of("""
    个人, 本人, 平时, 一般, 通常, 一直, 现在, 目前, 已经, 比较, 特别, 非常, 真的, 其实, 从来, 从小,
    不再, 不太, [也还很更最不都只]
""")
_I_ZH = f"我{_ADVERB_ZH}*"
_SURNAME = "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁]"

_CHINESE = rf"""
    # Who they are
    我的?{_TRAIT_ZH}[是叫在为:].+
  | {_I_ZH}(?:(?:叫(?![你他她它了])|姓).{{1,12}} | 是{_SURNAME}[^ -~]{{1,2}} | 是.{{0,14}}{_ROLE_ZH})
  | {_I_ZH}是(?!.*(?:负责|维护|联系|审[核批]|创建|发起|的)).{{2,4}}人
  | {_I_ZH}(?:今年.{{1,4}}岁了? | \d+岁了? | 结婚了 | 属[鼠牛虎兔龙蛇马羊猴鸡狗猪] | 对.+过敏 | 吃素)
    # Family and pets
  | 我[家养]?的?{_KIN_ZH}(?:的?(?:名字|生日))?
      (?:名?叫|是|今年|喜欢|住在|对.+过敏|在.+(?:工作|上学|上班)|\d+岁).*
  | {_I_ZH}(?:养了?|有).{{0,6}}{_KIN_ZH}(?:名?叫.+)?
    # How they live
  | {_I_ZH}(?:家?住|来自|出生[于在]|生于|毕业于|定居|搬到|搬去).+
  | {_I_ZH}(?:在.{{2,12}}(?:工作|上班|上学|读书|生活|长大) | (?:会?[说讲]|在学).{{1,8}}[语文话])
  | {_I_ZH}(?<=[不只])(?:能?[吃喝]|抽烟).*
  | 我每天.*(?:起床|睡觉|跑步|喝|健身|锻炼).*
    # What they like and use
  | {_I_ZH}(?:喜[欢歡]|偏[好爱]|习惯|讨厌|爱[吃喝看]|热爱|倾向于用)(?![你先]).+
  | {_I_ZH}(?:使?用的?是?|[改换]用了?|换成了?)\ ?{_OWN_TOOL}.*
  | 我(?:平时|一般|通常|一直|总是|从来不|从不)都?(?:使?用|喝|吃).+
    # How they want to be spoken to
  | (?:以后|今后)?(?:请|你可以|可以|就|都)*(?:叫我|称呼我).{{1,10}}
  | (?=.*(?:以[后後]|今后|始终|总是|一律|永远|一直|从现在(?:开始|起)|每次|默认))
      (?!.*(?:接口|请求|返回|注释|提交|文档|日志|客户|用户|邮件))
      .*(?:回[答复覆]|[跟和与]我.{{0,4}}(?:说|交流|沟通|对话|聊)|表情符号|emoji).*
"""

ABOUT_THE_USER = pattern(f"{_ENGLISH} | {_CHINESE}")
