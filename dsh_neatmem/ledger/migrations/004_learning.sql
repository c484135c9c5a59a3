-- What `learn` has read. It holds ids, digests and times, and no word of any conversation.
CREATE TABLE learning_runs (id INTEGER PRIMARY KEY AUTOINCREMENT, realm INTEGER NOT NULL, agent TEXT NOT NULL,
    started_at REAL NOT NULL, finished_at REAL);
CREATE TABLE learnt_logs (realm INTEGER, path_digest BLOB, size INTEGER NOT NULL, changed_ns INTEGER NOT NULL,
    PRIMARY KEY (realm, path_digest)) WITHOUT ROWID;
CREATE TABLE learnt_turns (realm INTEGER, id_digest BLOB, PRIMARY KEY (realm, id_digest)) WITHOUT ROWID;
CREATE TABLE learnt_conversations (run INTEGER, session TEXT, first_at REAL NOT NULL, last_at REAL NOT NULL,
    PRIMARY KEY (run, session)) WITHOUT ROWID;
CREATE TABLE learnt_notes (run INTEGER, memory_id TEXT, PRIMARY KEY (run, memory_id)) WITHOUT ROWID;
