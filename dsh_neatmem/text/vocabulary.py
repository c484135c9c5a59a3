"""Words so common that sharing one with a text says nothing about it. Plurals and verb forms are left out."""

from .patterns import word_set

EVERYDAY_WORDS = word_set("""
    able accept access account across act action active actual add address admin advice afternoon age ago
    agree ahead allow alone along amount answer api app appear application apply approach area argument
    around array arrive ask assume attempt author automatic available avoid away back backend backup bad
    bank base basic became become began begin behind believe best better big bill bit block board body
    book bottom bought box branch break bring broke broken brought browser budget bug build built business
    busy button buy cache call came car card care careful carry case catch cause center certain chance
    change channel chat check child choice choose chose city class clean clear click client close cloud
    cluster code coffee cold colleague color column come command comment commit common company compare
    compile complete component computer condition confidential config configuration confirm connect
    connection consider contact contain container content context continue contract control conversation
    copy correct cost count country couple course cover crash create current customer cut daily dashboard
    data database date day deadline deal debug decide decision deep default define delete depend
    dependency deploy deployment describe design detail develop developer development device difference
    different difficult dinner direct directory discuss disk doc doctor document documentation door double
    download draft drink drive drop due early easy eat edit editor effect eight email employee empty
    enable end endpoint engineer enter entire entry environment error evening event exact example except
    exist expect experience explain export extra face fact fail failure fall false family far fast feature
    feel felt few field figure file fill final find fine finish first five fix flag focus folder follow
    food forget form format forward found four free fresh friend front frontend full function future game
    gave general generate get git give given glad go goal goes gone good got great group grow guess guide
    half hand handle happen happy hard head health hear heard hello help hide high history hit hold home
    hope host hour house however huge idea image implement import important improve include increase index
    info information input install instance instead interest interface internal issue item job join json
    keep kept key kind knew know known language laptop large last late later launch lead learn leave left
    length let letter level library life light like limit line link list listen little live load local
    lock log logic login long look loop lose lost lot love low lunch machine made mail main major make man
    manage manager many mark match matter maybe mean meant meet meeting member memory mention menu merge
    message met method middle migration mind minor minute miss mistake mode model module moment money
    month morning move name near need network new news next nice night nine node normal note notice number
    object offer office ok okay old online open operation option order original output outside package
    page paid paper parameter parent part party pass password past patch path pattern pay people perfect
    performance perhaps period person personal phone pick picture piece pipeline place plan platform play
    plus point policy port possible post power practice prefer prepare present press pretty prevent
    previous price print private probably problem process produce product production program progress
    project prompt proper provide public pull purpose push put python quality quarter query question queue
    quick quiet ran range rate reach read ready real reason receive recent record reduce refactor
    reference regular release remain remember remind remote remove rename repeat replace reply repo report
    repository request require reset resource response rest restart result return review right risk role
    room root round route row rule run safe said sample save saw say schedule schema school screen script
    search second secret section security see seem seen select send sense sent separate server service
    session set setting setup seven several share shell ship shop short show side sign similar simple
    single site situation six size skip sleep slow small software solution solve soon sorry sort sound
    source space speak special specific speed spend split staff stage staging stand standard start state
    status stay step stop storage store story street string strong structure study stuff style subject
    success suggest suite summary support suppose sure switch system table tag take taken talk target task
    tea team tell template ten term test text thank thing think third thought three ticket time timeout
    title today together token told tomorrow tonight took tool top topic total touch town track train tree
    trip trouble true trust try turn two type understand unit unless update upgrade upload url use useful
    user usual valid value variable version view visit wait walk want warning watch water way weather web
    website week weekend welcome well went whole wide window wish woman wonder word work worker world
    worry worth write written wrong wrote year yesterday young monday tuesday wednesday thursday friday
    saturday sunday
""")

EVERYDAY_CHINESE = word_set("""
    我们 你们 他们 她们 自己 大家 别人 这个 那个 这些 那些 这里 那里 这样 那样 什么 怎么 为什么 因为
    所以 但是 不过 如果 虽然 而且 或者 然后 还是 已经 正在 可以 可能 应该 需要 必须 不要 没有 一个
    一些 一下 一起 一直 一定 一样 非常 比较 特别 其实 真的 现在 目前 今天 明天 昨天 今年 明年 去年
    最近 之前 之后 以前 以后 时候 时间 上午 下午 晚上 早上 下周 上周 本周 周末 小时 分钟 知道 觉得
    认为 希望 喜欢 告诉 记得 记住 忘记 看到 发现 开始 结束 完成 继续 准备 打算 计划 决定 考虑 讨论
    了解 理解 帮助 谢谢 使用 进行 处理 解决 检查 确认 提供 支持 包含 包括 选择 增加 添加 删除 修改
    更新 创建 生成 保存 打开 关闭 发送 收到 返回 显示 运行 执行 启动 停止 安装 配置 设置 部署 发布
    上线 提交 合并 测试 调试 构建 编译 开发 设计 实现 优化 修复 升级 迁移 备份 登录 问题 事情 东西
    情况 原因 结果 方法 方式 方案 内容 信息 消息 名字 名称 地方 地址 电话 手机 号码 邮箱 邮件 账号
    密码 代号 秘密 工作 公司 团队 同事 朋友 客户 用户 老板 经理 会议 开会 项目 产品 业务 任务 需求
    功能 版本 文档 报告 文件 目录 代码 程序 脚本 系统 服务 服务器 数据 数据库 接口 函数 变量 参数 模块
    组件 页面 前端 后端 网络 环境 生产 分支 仓库 日志 错误 失败 成功 通过 端口 请求 缓存 性能 安全
    权限 工具 命令 电脑 软件 应用 重要 主要 简单 正常 正确 不同 所有 全部 部分 其他 每天 里面 上面
    下面 关于 对于 根据 按照 为了 还有 就是 只是 不是 不能 不会 保密 内部 私人 个人 天气 吃饭 生活
    学习 回答 建议 注意 提醒 安排 联系 的 了 是 在 我 你 您 他 她 它 和 与 或 也 都 就 还 又 很
    太 不 没 有 要 会 能 把 被 给 对 从 到 向 为 这 那 个 些 吗 呢 吧 啊 着 过 得 地 请 让
    叫 说 去 来 做 用 想 看 上 下 里 中 前 后 年 月 日 号 一 两 好 再 才 只 但 而 等 每 将
    已 别 跟 住
""")
