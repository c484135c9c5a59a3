-- A memory can be in several conflicts, and they outlast its moves.
CREATE TABLE conflicts (
    realm INTEGER NOT NULL,
    new_id TEXT NOT NULL,
    old_id TEXT NOT NULL,  -- the same as new_id after a replacement
    kind TEXT NOT NULL,  -- replacement, contradiction, outdated, or kept both
    on_server INTEGER NOT NULL DEFAULT 0,  -- the server holds the link of an outdated pair too
    at REAL NOT NULL,
    PRIMARY KEY (realm, new_id, old_id)) WITHOUT ROWID;
CREATE INDEX conflicts_by_old ON conflicts (realm, old_id);
CREATE INDEX conflicts_by_kind ON conflicts (realm, kind, on_server);
INSERT INTO conflicts (realm, new_id, old_id, kind, at)
    SELECT realm, id, conflict, iif(conflict = id, 'replacement', 'contradiction'), changed_at
    FROM memories WHERE conflict IS NOT NULL;
DROP INDEX memories_in_conflict;
ALTER TABLE memories DROP COLUMN conflict;

-- Texts stand apart from `memories`, so that true deletion need not rewrite a row for every active memory.
CREATE TABLE memory_texts (
    realm INTEGER NOT NULL,
    id TEXT NOT NULL,
    record TEXT,  -- JSON of the whole memory, while the server does not hold it
    past TEXT,  -- or else JSON of its history from before it was last written to the server
    PRIMARY KEY (realm, id));
INSERT INTO memory_texts SELECT realm, id, record, past FROM memories WHERE record IS NOT NULL OR past IS NOT NULL;
DROP INDEX memories_with_text;
ALTER TABLE memories DROP COLUMN record;
ALTER TABLE memories DROP COLUMN past;

-- JSON of a memory that the user wrote or pinned, without its text: what NeatMem's merge would erase.
ALTER TABLE memories ADD COLUMN guard TEXT;
UPDATE memories SET guard = '{"id": "", "text": ""}' WHERE state = 'active' AND (pinned OR written IS NOT NULL);

-- What the last few actions changed. The rows of one action share a token.
CREATE TABLE undo (seq INTEGER PRIMARY KEY AUTOINCREMENT, realm INTEGER NOT NULL, token INTEGER,
    changes TEXT NOT NULL);
