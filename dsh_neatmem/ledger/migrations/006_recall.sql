ALTER TABLE recalls ADD COLUMN skipped TEXT;
ALTER TABLE recalls ADD COLUMN briefing_budget INTEGER;
ALTER TABLE recalls ADD COLUMN briefing_chars INTEGER;
UPDATE recalls SET decision = replace(decision, '"briefing"', '"about-user"');

CREATE TABLE conversation_records (
    realm INTEGER NOT NULL,
    session TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    started_at REAL NOT NULL,
    ended_at REAL NOT NULL,
    notes TEXT NOT NULL,  -- JSON: the tasks, what remains, the files and the commands that failed last
    PRIMARY KEY (realm, session));
CREATE INDEX conversation_records_by_time ON conversation_records (realm, owner, ended_at);
