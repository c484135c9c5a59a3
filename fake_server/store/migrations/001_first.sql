CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO settings VALUES ('last_write', 0);

-- Absent ids are '' in scopes and threads, so that UNIQUE holds.
CREATE TABLE scopes (
    scope INTEGER PRIMARY KEY,
    user_id TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    facts INTEGER NOT NULL DEFAULT 0,
    episodes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (user_id, agent_id)
);
CREATE TABLE threads (
    thread INTEGER PRIMARY KEY,
    scope INTEGER NOT NULL REFERENCES scopes,
    run_id TEXT NOT NULL,
    cursor INTEGER NOT NULL DEFAULT 0,
    UNIQUE (scope, run_id)
);

-- A memory that changes keeps its id and takes a new doc, so the search index only ever appends.
CREATE TABLE memories (
    doc INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    scope INTEGER NOT NULL REFERENCES scopes,
    user_id TEXT,
    agent_id TEXT,
    run_id TEXT,
    kind TEXT NOT NULL,
    speaker TEXT,
    thread INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    said INTEGER NOT NULL,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    size REAL NOT NULL,
    traits INTEGER NOT NULL,
    gist BLOB NOT NULL,
    hash TEXT NOT NULL,
    created_at TEXT NOT NULL,
    metadata TEXT,
    text TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE INDEX memories_by_scope ON memories (scope, updated);
CREATE INDEX memories_by_kind ON memories (scope, kind, updated);
CREATE INDEX memories_by_run ON memories (run_id, updated);
CREATE INDEX memories_by_gist ON memories (scope, gist);
CREATE TABLE removed (seq INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER NOT NULL);

CREATE VIRTUAL TABLE words USING fts5(
    terms, content=memories, content_rowid=doc, detail=none, columnsize=0,
    tokenize="ascii tokenchars '+#./:@'"
);
CREATE TABLE models (
    model INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    setting TEXT,
    used REAL
);
CREATE TABLE vectors (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    model INTEGER NOT NULL,
    doc INTEGER NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (doc, model)
);
CREATE TABLE unembedded (
    model INTEGER NOT NULL,
    doc INTEGER NOT NULL,
    PRIMARY KEY (model, doc)
) WITHOUT ROWID;
CREATE TRIGGER model_added AFTER INSERT ON models BEGIN
    INSERT INTO unembedded SELECT new.model, doc FROM memories;
END;
CREATE TRIGGER model_removed AFTER DELETE ON models BEGIN
    DELETE FROM vectors WHERE model = old.model;
    DELETE FROM unembedded WHERE model = old.model;
END;

-- What a fact is about, by which a later statement finds the one it may replace.
CREATE TABLE topics (
    scope INTEGER NOT NULL,
    topic TEXT NOT NULL,
    doc INTEGER NOT NULL,
    PRIMARY KEY (scope, topic, doc)
) WITHOUT ROWID;
CREATE INDEX topics_by_doc ON topics (doc);

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO words (rowid, terms) VALUES (new.doc, new.terms);
    INSERT INTO unembedded SELECT model, new.doc FROM models;
    UPDATE scopes SET facts = facts + (new.kind != 'episode'), episodes = episodes + (new.kind = 'episode')
    WHERE scope = new.scope;
END;
CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
    INSERT INTO words (words, rowid, terms) VALUES ('delete', old.doc, old.terms);
    INSERT INTO removed (doc) VALUES (old.doc);
    DELETE FROM vectors WHERE doc = old.doc;
    DELETE FROM unembedded WHERE model IN (SELECT model FROM models) AND doc = old.doc;
    DELETE FROM topics WHERE doc = old.doc;
    UPDATE scopes SET facts = facts - (old.kind != 'episode'), episodes = episodes - (old.kind = 'episode')
    WHERE scope = old.scope;
END;

CREATE TABLE history (
    seq INTEGER PRIMARY KEY,
    memory_id TEXT NOT NULL,
    event TEXT NOT NULL,
    old_text TEXT,
    new_text TEXT,
    created_at TEXT NOT NULL,
    updated INTEGER NOT NULL
);
CREATE INDEX history_by_memory ON history (memory_id);

-- The digest outlives the content, so that a resent message is known after its text was erased.
CREATE TABLE messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id TEXT NOT NULL UNIQUE,
    thread INTEGER NOT NULL REFERENCES threads,
    pending INTEGER NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    app_id TEXT,
    role TEXT NOT NULL,
    name TEXT,
    event_at TEXT,
    created INTEGER NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX messages_by_thread ON messages (thread, seq);
CREATE INDEX messages_pending ON messages (thread, seq) WHERE pending;
CREATE TABLE sources (
    memory_id TEXT NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (memory_id, message)
) WITHOUT ROWID;

CREATE TABLE encoding (
    user_id TEXT NOT NULL,
    day TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (user_id, day)
) WITHOUT ROWID;
