ALTER TABLE conversations ADD COLUMN title TEXT;

-- Seconds east of UTC where it was said, or NULL for this machine's zone.
ALTER TABLE outbox ADD COLUMN utc_offset INTEGER;
-- Deletions up to the turn's end were applied when the message was queued.
ALTER TABLE outbox ADD COLUMN turn_ended_at REAL;

-- Each conversation that the plugin has seen, whatever the server and user. Never pruned.
CREATE TABLE sightings (session TEXT PRIMARY KEY, first_seen_at REAL NOT NULL,
    parent TEXT, forked_at REAL) WITHOUT ROWID;
-- A conversation that has a mode may have been paused at any time, so all of it counts as seen.
INSERT INTO sightings (session, first_seen_at)
    SELECT session, CASE WHEN count(mode) > 0 THEN 0 ELSE coalesce(min(first_turns.said_at), 0) END
    FROM conversations
    LEFT JOIN (SELECT session, min(said_at) AS said_at FROM turns GROUP BY session) AS first_turns
    USING (session) GROUP BY session;

-- The mode that a conversation had until a change. The session '' stands for the default.
CREATE TABLE earlier_modes (realm INTEGER NOT NULL, session TEXT NOT NULL, until REAL NOT NULL, mode TEXT);
CREATE INDEX earlier_modes_by_time ON earlier_modes (realm, session, until);

-- What was said before `at` is not taken in late. A session or owner of '' stands for all.
CREATE TABLE forgotten (realm INTEGER, session TEXT, owner TEXT, at REAL NOT NULL,
    PRIMARY KEY (realm, session, owner)) WITHOUT ROWID;
