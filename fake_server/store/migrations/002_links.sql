DROP TRIGGER memory_added;
DROP TRIGGER memory_removed;

-- A source is kept for its memory's sake. A mention only said the same, and is erased with the memory.
ALTER TABLE sources ADD COLUMN is_mention INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET is_mention = NOT EXISTS (SELECT 1 FROM memories WHERE id = memory_id AND turn = message);
CREATE INDEX sources_by_message ON sources (message);

-- Every text moves here; texts.py says why. Each step gives ids above those of the step before.
CREATE TABLE texts (text_id INTEGER PRIMARY KEY, text NOT NULL);

ALTER TABLE memories RENAME TO memory_rows;
ALTER TABLE memory_rows ADD COLUMN text_id INTEGER;
ALTER TABLE memory_rows ADD COLUMN expires INTEGER;
ALTER TABLE memory_rows ADD COLUMN outdated_by TEXT;
ALTER TABLE memory_rows ADD COLUMN announces_change INTEGER NOT NULL DEFAULT 0;
INSERT INTO texts SELECT doc, text FROM memory_rows ORDER BY doc;
UPDATE memory_rows SET
    text_id = doc,
    terms = tokens_of(text, terms),
    size = size_of(text),
    traits = traits_of(text),
    gist = gist_of(text),
    expires = instant_of(json_extract(metadata, '$.expires_at'));
-- No earlier release knew rules, so only an import can have called something one.
UPDATE memory_rows SET kind = 'fact', metadata = json_set(metadata, '$.kind', 'fact') WHERE kind = 'rule';

ALTER TABLE history ADD COLUMN old_text_id INTEGER;
ALTER TABLE history ADD COLUMN new_text_id INTEGER;
UPDATE history SET old_text_id = (SELECT max(text_id) FROM texts) + seq WHERE old_text NOT NULL;
INSERT INTO texts SELECT old_text_id, old_text FROM history WHERE old_text NOT NULL ORDER BY seq;
UPDATE history SET new_text_id = (SELECT max(text_id) FROM texts) + seq WHERE new_text NOT NULL;
UPDATE history SET new_text_id = text_id, new_text = NULL
FROM memory_rows WHERE id = memory_id AND text = new_text;
INSERT INTO texts SELECT new_text_id, new_text FROM history WHERE new_text NOT NULL ORDER BY seq;

-- An extracted message keeps its text while it is a source, or until `held_until`.
ALTER TABLE messages ADD COLUMN text_id INTEGER;
ALTER TABLE messages ADD COLUMN held_until INTEGER;
ALTER TABLE messages ADD COLUMN awaits_model INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD COLUMN user_agent_id TEXT;
ALTER TABLE messages ADD COLUMN session_agent_id TEXT;
UPDATE messages SET text_id = (SELECT coalesce(max(text_id), 0) FROM texts) + seq
WHERE content != '' AND (pending OR seq IN (SELECT message FROM sources WHERE NOT is_mention));
INSERT INTO texts SELECT text_id, content FROM messages WHERE text_id NOT NULL ORDER BY seq;

ALTER TABLE memory_rows DROP COLUMN text;
ALTER TABLE history DROP COLUMN old_text;
ALTER TABLE history DROP COLUMN new_text;
ALTER TABLE messages DROP COLUMN content;

CREATE VIEW memories AS
SELECT *, (SELECT text FROM texts WHERE text_id = memory_rows.text_id) AS text FROM memory_rows;

CREATE VIEW whole_messages AS
SELECT messages.*, scope, user_id, agent_id, run_id,
    coalesce((SELECT text FROM texts WHERE text_id = messages.text_id), '') AS content
FROM messages JOIN threads USING (thread) JOIN scopes USING (scope);

CREATE INDEX memories_outdated ON memory_rows (outdated_by) WHERE outdated_by NOT NULL;
CREATE INDEX memories_of_change ON memory_rows (scope, doc) WHERE announces_change;
CREATE INDEX history_updates ON history (memory_id) WHERE event = 'UPDATE';
CREATE INDEX messages_held ON messages (held_until) WHERE held_until NOT NULL;
CREATE INDEX messages_with_text ON messages (seq) WHERE text_id NOT NULL;

-- Hashed keys, by which a statement finds those that it may contradict.
DROP TABLE topics;
CREATE TABLE topics (
    scope INTEGER NOT NULL,
    topic INTEGER NOT NULL,
    doc INTEGER NOT NULL,
    PRIMARY KEY (scope, topic, doc)
) WITHOUT ROWID;
CREATE INDEX topics_by_doc ON topics (doc);

-- Links that the user undid. They are never made again.
CREATE TABLE undone_links (
    earlier_id TEXT NOT NULL,
    later_id TEXT NOT NULL,
    PRIMARY KEY (earlier_id, later_id)
) WITHOUT ROWID;

-- Memories that changed in place, for the search index of each process to follow.
CREATE TABLE revised (seq INTEGER PRIMARY KEY AUTOINCREMENT, doc INTEGER NOT NULL UNIQUE);

-- Memories that have yet to be compared with the others of their scope.
CREATE TABLE uncompared (doc INTEGER PRIMARY KEY);

-- Memories of format 1 that have yet to be sorted anew.
CREATE TABLE unsorted (doc INTEGER PRIMARY KEY, awaits_model INTEGER NOT NULL DEFAULT 0);
INSERT INTO unsorted (doc) SELECT doc FROM memory_rows;

INSERT INTO settings VALUES ('is_merging', 0);

-- A scope's `facts` counts its rules too, and `episodes` its chatter.
UPDATE scopes SET
    facts = (SELECT count(*) FROM memory_rows WHERE scope = scopes.scope AND kind NOT IN ('episode', 'chatter')),
    episodes = (SELECT count(*) FROM memory_rows WHERE scope = scopes.scope AND kind IN ('episode', 'chatter'));

CREATE TRIGGER memory_added AFTER INSERT ON memory_rows BEGIN
    INSERT INTO words (rowid, terms) VALUES (new.doc, new.terms);
    INSERT INTO unembedded SELECT model, new.doc FROM models;
    UPDATE scopes SET facts = facts + 1 WHERE scope = new.scope AND new.kind NOT IN ('episode', 'chatter');
    UPDATE scopes SET episodes = episodes + 1 WHERE scope = new.scope AND new.kind IN ('episode', 'chatter');
END;

CREATE TRIGGER memory_removed AFTER DELETE ON memory_rows BEGIN
    INSERT INTO words (words, rowid, terms) VALUES ('delete', old.doc, old.terms);
    INSERT INTO removed (doc) VALUES (old.doc);
    DELETE FROM vectors WHERE doc = old.doc;
    DELETE FROM unembedded WHERE model IN (SELECT model FROM models) AND doc = old.doc;
    DELETE FROM topics WHERE doc = old.doc;
    DELETE FROM revised WHERE doc = old.doc;
    DELETE FROM uncompared WHERE doc = old.doc;
    DELETE FROM unsorted WHERE doc = old.doc;
    UPDATE scopes SET facts = facts - 1 WHERE scope = old.scope AND old.kind NOT IN ('episode', 'chatter');
    UPDATE scopes SET episodes = episodes - 1 WHERE scope = old.scope AND old.kind IN ('episode', 'chatter');
END;

CREATE TRIGGER memory_revised AFTER UPDATE ON memory_rows BEGIN
    DELETE FROM revised WHERE doc = new.doc;
    INSERT INTO revised (doc) VALUES (new.doc);
END;

CREATE TRIGGER memory_reindexed AFTER UPDATE OF terms ON memory_rows BEGIN
    INSERT INTO words (words, rowid, terms) VALUES ('delete', old.doc, old.terms);
    INSERT INTO words (rowid, terms) VALUES (new.doc, new.terms);
END;

CREATE TRIGGER memory_refiled AFTER UPDATE OF kind ON memory_rows WHEN new.kind != old.kind BEGIN
    UPDATE scopes SET facts = facts - 1 WHERE scope = old.scope AND old.kind NOT IN ('episode', 'chatter');
    UPDATE scopes SET episodes = episodes - 1 WHERE scope = old.scope AND old.kind IN ('episode', 'chatter');
    UPDATE scopes SET facts = facts + 1 WHERE scope = new.scope AND new.kind NOT IN ('episode', 'chatter');
    UPDATE scopes SET episodes = episodes + 1 WHERE scope = new.scope AND new.kind IN ('episode', 'chatter');
END;
