-- A ledger that version 0.1.0 wrote, as SQLite dumps it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE checkouts (folder TEXT PRIMARY KEY, birth TEXT NOT NULL, owner TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "checkouts" VALUES('/tmp/demo/a/shop','','dsh-neatmem:project:shop:6fc01fe1c4307f65');
CREATE TABLE conversations (realm INTEGER, session TEXT, folder TEXT, mode TEXT, seen_at REAL NOT NULL,
        PRIMARY KEY (realm, session)) WITHOUT ROWID;
INSERT INTO "conversations" VALUES(1,'open','/tmp/demo/a/shop',NULL,1.79888980961027979848e+09);
INSERT INTO "conversations" VALUES(1,'paused','/tmp/demo/a/shop','pause',1.7988898096228892803e+09);
CREATE TABLE counters (realm INTEGER, day TEXT, name TEXT, value INTEGER NOT NULL,
        PRIMARY KEY (realm, day, name)) WITHOUT ROWID;
CREATE TABLE earlier_owners (owner TEXT, earlier TEXT, PRIMARY KEY (owner, earlier)) WITHOUT ROWID;
CREATE TABLE holds (seq INTEGER PRIMARY KEY AUTOINCREMENT, realm INTEGER NOT NULL, memory_id TEXT,
        owner TEXT NOT NULL, text TEXT, digest TEXT NOT NULL, claim TEXT NOT NULL,
        banned INTEGER NOT NULL, reason TEXT, at REAL NOT NULL);
CREATE TABLE leaving (realm INTEGER, server_id TEXT, digest TEXT NOT NULL,
        PRIMARY KEY (realm, server_id)) WITHOUT ROWID;
CREATE TABLE memories (
        realm INTEGER NOT NULL,
        id TEXT NOT NULL,  -- the id that users see, which outlives moves
        server_id TEXT,
        state TEXT NOT NULL DEFAULT 'active',  -- or arriving, pending, archived, trashed, erased
        owner TEXT NOT NULL DEFAULT '',
        record TEXT,  -- JSON of the whole memory, while the server does not hold it
        past TEXT,  -- JSON of its history from before it was last written to the server
        pinned INTEGER NOT NULL DEFAULT 0,
        recalled INTEGER NOT NULL DEFAULT 0,
        written TEXT,  -- digest of the text that the user last wrote or accepted
        ticket TEXT,  -- sent with an arriving memory, to find it again after a crash
        seen TEXT,  -- the server's updated_at when it was last reconciled
        verdict TEXT,  -- the value gate's
        conflict TEXT,  -- the id of the memory that it contradicts, or its own after a replacement
        changed_at REAL NOT NULL DEFAULT 0,
        PRIMARY KEY (realm, id));
CREATE TABLE notes (realm INTEGER, key TEXT, value TEXT NOT NULL, PRIMARY KEY (realm, key)) WITHOUT ROWID;
INSERT INTO "notes" VALUES(0,'marking key','"e4f0376454f34b945f1d970f1173716f"');
INSERT INTO "notes" VALUES(1,'first used','1798889809.521731');
CREATE TABLE outbox (seq INTEGER PRIMARY KEY AUTOINCREMENT, realm INTEGER NOT NULL, session TEXT NOT NULL,
        owner TEXT NOT NULL, role TEXT NOT NULL, content TEXT NOT NULL, repeat INTEGER NOT NULL,
        said_at REAL NOT NULL, refusal TEXT);
INSERT INTO "outbox" VALUES(1,1,'open','dsh-neatmem:user','user','My name is Ada.',0,1.79888980957564353947e+09,NULL);
INSERT INTO "outbox" VALUES(2,1,'open','dsh-neatmem:project:shop:6fc01fe1c4307f65','user','The queue is named heron.',0,1.79888980957564353947e+09,NULL);
INSERT INTO "outbox" VALUES(3,1,'open','dsh-neatmem:project:shop:6fc01fe1c4307f65','assistant','Fine.',0,1.79888980957569360736e+09,NULL);
INSERT INTO "outbox" VALUES(4,1,'paused','dsh-neatmem:project:shop:6fc01fe1c4307f65','user','Hello there.',0,1.79888980962146353718e+09,NULL);
CREATE TABLE private_marks (session TEXT, mark INTEGER, PRIMARY KEY (session, mark)) WITHOUT ROWID;
INSERT INTO "private_marks" VALUES('open',4027905421076895811);
INSERT INTO "private_marks" VALUES('open',8014023651351453282);
CREATE TABLE realms (id INTEGER PRIMARY KEY, server TEXT NOT NULL, user_id TEXT NOT NULL,
        UNIQUE (server, user_id));
INSERT INTO "realms" VALUES(1,'bundled','default');
CREATE TABLE recalls (seq INTEGER PRIMARY KEY AUTOINCREMENT, realm INTEGER NOT NULL,
        session TEXT NOT NULL, at REAL NOT NULL, query TEXT, decision TEXT NOT NULL);
CREATE TABLE repeats (session TEXT, digest INTEGER, times INTEGER NOT NULL,
        PRIMARY KEY (session, digest)) WITHOUT ROWID;
INSERT INTO "repeats" VALUES('open',5748251315889117,0);
INSERT INTO "repeats" VALUES('open',37983207544211148,0);
INSERT INTO "repeats" VALUES('open',58207960647511627,0);
INSERT INTO "repeats" VALUES('paused',51688628956079075,0);
CREATE TABLE transcripts (seq INTEGER PRIMARY KEY AUTOINCREMENT, realm INTEGER NOT NULL,
        session TEXT NOT NULL, owner TEXT NOT NULL, role TEXT NOT NULL, content TEXT NOT NULL,
        said_at REAL NOT NULL);
CREATE TABLE turns (message_id TEXT PRIMARY KEY, session TEXT NOT NULL,
        said_at REAL NOT NULL) WITHOUT ROWID;
INSERT INTO "turns" VALUES('5d2ebf38-c3f1-46cc-9c69-a088fd7a0112','paused',1.79888980962146353718e+09);
INSERT INTO "turns" VALUES('7d5f9a74-f51c-4ff4-973e-04cf96dedf44','open',1.79888980957564353947e+09);
CREATE TABLE unflushed (realm INTEGER, owner TEXT, session TEXT, last_seq INTEGER NOT NULL,
        said_at REAL NOT NULL, depth INTEGER NOT NULL, PRIMARY KEY (realm, owner, session)) WITHOUT ROWID;
CREATE INDEX conversations_by_time ON conversations (realm, seen_at);
CREATE INDEX turns_by_time ON turns (said_at);
CREATE INDEX outbox_by_realm ON outbox (realm, seq);
CREATE INDEX transcripts_by_session ON transcripts (realm, session, seq);
CREATE UNIQUE INDEX memories_by_server_id ON memories (realm, server_id) WHERE server_id IS NOT NULL;
CREATE INDEX memories_by_state ON memories (realm, state, changed_at, id);
CREATE INDEX memories_pinned ON memories (realm, changed_at) WHERE pinned;
CREATE INDEX memories_in_conflict ON memories (realm, changed_at) WHERE conflict IS NOT NULL;
CREATE INDEX memories_with_text ON memories (realm) WHERE record IS NOT NULL OR past IS NOT NULL;
CREATE INDEX holds_by_time ON holds (realm, at);
CREATE INDEX holds_by_memory ON holds (realm, memory_id);
CREATE INDEX holds_by_digest ON holds (realm, digest);
CREATE INDEX holds_by_claim ON holds (realm, claim);
CREATE INDEX recalls_by_session ON recalls (realm, session, seq);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('outbox',4);
COMMIT;
