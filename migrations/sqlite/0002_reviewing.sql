-- Empty for a link with no name.
ALTER TABLE shares ADD COLUMN name TEXT NOT NULL DEFAULT '';
-- `all`, `no_notes` or `scores`.
ALTER TABLE shares ADD COLUMN shows TEXT NOT NULL DEFAULT 'all';

-- The id of the version before, or empty. That may have been deleted since.
ALTER TABLE benchmarks ADD COLUMN revises TEXT NOT NULL DEFAULT '';

-- The database's revision when the note was written, so that a server reads only the notes that are new to it.
ALTER TABLE notes ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
CREATE INDEX notes_by_revision ON notes (revision);

-- In these three, `content` is JSON, and `revision` is the database's when the row was last written.
-- A label's state and owner, and the samples that were given it without a note.
CREATE TABLE labels (
    id TEXT PRIMARY KEY,
    benchmark TEXT NOT NULL REFERENCES benchmarks (id),
    content TEXT NOT NULL,
    created TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 0
);

-- A short link with a name.
CREATE TABLE saved_views (
    id TEXT PRIMARY KEY,
    benchmark TEXT NOT NULL REFERENCES benchmarks (id),
    content TEXT NOT NULL,
    created TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    benchmark TEXT NOT NULL REFERENCES benchmarks (id),
    content TEXT NOT NULL,
    created TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 0
);
