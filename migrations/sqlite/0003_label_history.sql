-- One import of labels, which can be taken back as a whole.
CREATE TABLE label_imports (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    made_at  DATETIME NOT NULL,
    actor    TEXT NOT NULL
);
ALTER TABLE labels ADD COLUMN import_id BIGINT REFERENCES label_imports ON DELETE CASCADE;
CREATE INDEX labels_by_import ON labels (import_id) WHERE import_id IS NOT NULL;

-- A reviewer's current label is their latest one that is not withdrawn. Earlier releases did not tell
-- a replaced label from a withdrawn one, so none of those may become current again.
ALTER TABLE labels ADD COLUMN is_withdrawn BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE labels SET is_withdrawn = TRUE WHERE NOT is_current;

-- A migration cannot work out what a hit's labels come to, so it lists the hits for Tacit to settle.
CREATE TABLE hits_to_settle (
    hit_id BIGINT PRIMARY KEY REFERENCES hits ON DELETE CASCADE
);
-- A label that a lapsed ruling had overruled counted again, and one that names no reviewer passed for
-- a second label.
INSERT INTO hits_to_settle (hit_id) SELECT DISTINCT hit_id FROM labels
WHERE is_current AND (is_ruling AND NOT holds OR reviewer = '(command line)');
