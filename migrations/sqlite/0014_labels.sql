-- An import of labels belongs to a study or to an audit.
CREATE TABLE new_label_imports (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id BIGINT REFERENCES studies ON DELETE CASCADE,
    made_at  DATETIME NOT NULL,
    actor    TEXT NOT NULL,
    since    BIGINT NOT NULL DEFAULT 0,
    until    BIGINT,
    audit_id BIGINT REFERENCES audits ON DELETE CASCADE
);
INSERT INTO new_label_imports (id, study_id, made_at, actor, since, until)
SELECT id, study_id, made_at, actor, since, until FROM label_imports;
DROP TABLE label_imports;
ALTER TABLE new_label_imports RENAME TO label_imports;

-- How many occurrences of its keywords follow the first. Tacit counts them in the listed captions.
ALTER TABLE hit_states ADD COLUMN repeats BIGINT NOT NULL DEFAULT 0;
INSERT INTO captions_to_recount (caption_id)
SELECT DISTINCT caption_id FROM hits
WHERE caption_id IS NOT NULL ON CONFLICT DO NOTHING;
