-- An import of labels belongs to a study or to an audit.
ALTER TABLE label_imports ALTER COLUMN study_id DROP NOT NULL;
ALTER TABLE label_imports ADD COLUMN audit_id BIGINT REFERENCES audits ON DELETE CASCADE;

-- How many occurrences of its keywords follow the first. Tacit counts them in the listed captions.
ALTER TABLE hit_states ADD COLUMN repeats BIGINT NOT NULL DEFAULT 0;
INSERT INTO captions_to_recount (caption_id)
SELECT DISTINCT caption_id FROM hits
WHERE caption_id IS NOT NULL ON CONFLICT DO NOTHING;
