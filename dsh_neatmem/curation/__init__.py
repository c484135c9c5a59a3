"""The operations on memories, each written once for the commands, the tools and the panel.

Reading
    entries, metadata    a memory as users know it: the server's copy joined with the ledger's row
    catalog, where       finding, listing and searching; `lookup` and `counts` build on them
    judging              the kind and reach of a text that extraction has not judged
Changing
    writer, sync         a change is first written to the ledger, and the server is then made to agree
    edits, states        text, kind, pin and scope; archive, trash and restore
    conflicts, cleanup   pairs that disagree; junk and duplicates
    forgetting, erase    to the trash by words, conversation or project; true deletion
    undo                 takes any of these back, except `erase`
In the background
    reconcile            learns what the server has extracted; `corrections` and `returned` put it right
    distil, distilled    a model's summaries of finished conversations
    projections          MEMORY.md and USER.md, whose Markdown is in `projection_text`
    news, costs          the rules just learnt; tokens and bytes spent
"""
