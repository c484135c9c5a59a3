"""What can join a secret's name to its value: code, a sentence in English or Chinese, or a mere space."""

from ...text.patterns import pattern

ASSIGNED = pattern(r"""
    (?: \\?["'`]?(?:\[\d{0,3})?\]?\*{0,2}[\ \t]{0,20}+(?::\ ?(?:str|string|&str)
        \ ?=|\ ?string\ =|:=|:-(?=[^\s}]{1,128}+\})|=>|={1,3}
        |as\ string\ =|:(?!:|[?+][^\n}]{0,80}\}))(?:\*\*(?=\ ))?
      | 】\ ?:? | ["']\ value= | \r?\n\ {0,20}value: | ["'],(?=\ ?["'][^"'\n]{1,200}["']\ ?\)) | \((?=["'])
      | >(?=[^<\n]{1,200}</)
    )[\ \t]{0,20}+
""")
SAID = pattern(r"""
    \*{0,2}(?:\ \([^()\n]{1,40}\))?
    (?:\ (?:for|of|to|on|at|in|from|that|i|we|you)(?:\ [^\s,;:=]{1,40}+){1,6}?)??
    (?: (?:\ (?:is|was|are|will\ be|should\ be|would\ be|becomes|remains
            |ist|lautet|est|es|è|é|är|er|jest|adalah|là|это)|['’]s)
        (?:\ (?:now|still|just|always|currently|actually|simply|literally|probably|this)){0,2}
        (?:\ (?:set|changed|reset)\ to)?\ ?[:,]?
      | (?:\ (?:has\ been|got))?\ (?:set|changed|reset|updated|defaults)\ to
      | \ ?[:=] | \ (?:-{1,2}|[–—→]|->) )\s{1,4}+
""")
SAID_IN_CHINESE = pattern(r"""
    \*{0,2}\ ?(?:[（(][^()（）\n]{1,20}[)）])?
    (?:我|已经|已經|已|现在|現在|目前|暂时|一直|默认|统一|应该|好像|依然|仍然|刚刚|刚|被|先|都|也|还|就|给
        |帮我|则){0,4}
    (?: (?:修改|更改|更新|重置|设置|設置|設定|设定|改|换|換|设|設|变|重设)(?:成|为|為|到)?了?
      | 是 | 为 | 為 | 叫 | 用的是 | 使用 | 用 | 填写? | 输入 | 如下 | (?=:) )
    (?:这个)?\ ?:?\s{0,4}+
""")
BESIDE = pattern(r"""
    (?:\ (?:for|of|on)(?:\ [^\s,;:=]{1,40}+){1,4}?(?=\ to\ ))?(?:\ from\ \S{1,64}+)?\ (?:to|as|of)[ ]
  | \ \|\  | \ \((?=\S{1,64}\)) | [\ \t]{0,8}+
""")
