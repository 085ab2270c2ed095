-- Empty for a link with no name.
ALTER TABLE shares ADD COLUMN name TEXT NOT NULL DEFAULT '';

-- The database's revision when the note was written, so that a server reads only the notes that are new to it.
ALTER TABLE notes ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
CREATE INDEX notes_by_revision ON notes (revision);
