-- Each repository or plain folder that was visited. `origin` is NULL until the first visit in this format.
-- One whose folder another has taken is kept, since it may turn up elsewhere.
ALTER TABLE checkouts RENAME TO first_checkouts;
CREATE TABLE checkouts (
    folder TEXT NOT NULL,
    owner TEXT NOT NULL,
    origin TEXT,
    birth TEXT NOT NULL,
    first_entry TEXT NOT NULL DEFAULT '',
    folder_birth TEXT NOT NULL DEFAULT '',
    former_owner TEXT,  -- the project that it had before this one
    is_displaced INTEGER NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX checkouts_by_folder ON checkouts (folder) WHERE NOT is_displaced;
INSERT INTO checkouts (folder, owner, birth) SELECT folder, owner, birth FROM first_checkouts;
DROP TABLE first_checkouts;

-- Each project that was ever visited, with the folder where that was last.
CREATE TABLE projects (owner TEXT PRIMARY KEY, origin TEXT NOT NULL, folder TEXT NOT NULL) WITHOUT ROWID;
INSERT OR IGNORE INTO projects (owner, origin, folder) SELECT owner, '', folder FROM checkouts;
INSERT OR IGNORE INTO projects (owner, origin, folder) SELECT earlier, '', '' FROM earlier_owners;

-- `owner` sees the memories of `other`. ledger/projects.py explains the kinds.
CREATE TABLE project_links (owner TEXT, other TEXT, kind TEXT NOT NULL,
    PRIMARY KEY (owner, other)) WITHOUT ROWID;
INSERT INTO project_links (owner, other, kind) SELECT owner, earlier, 'inherited' FROM earlier_owners;
DROP TABLE earlier_owners;
CREATE VIEW earlier_owners AS
    WITH RECURSIVE reached (owner, earlier) AS (
        SELECT owner, other FROM project_links
        UNION
        SELECT reached.owner, other FROM reached JOIN project_links ON project_links.owner = earlier)
    SELECT owner, earlier FROM reached WHERE owner != earlier;
