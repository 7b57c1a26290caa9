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

-- Where a ruling has lapsed, the label that it overruled counted again with nobody told.
UPDATE hits SET stage = 'disputed' WHERE NOT is_retired AND id IN (
    SELECT lapsed.hit_id FROM labels lapsed JOIN labels overruled ON overruled.hit_id = lapsed.hit_id
    WHERE lapsed.is_ruling AND lapsed.is_current AND NOT lapsed.holds
      AND overruled.holds AND overruled.id < lapsed.id AND overruled.verdict <> lapsed.verdict
      AND NOT EXISTS (SELECT 1 FROM labels later WHERE later.hit_id = lapsed.hit_id
                      AND later.is_ruling AND later.holds AND later.id > lapsed.id)
);
