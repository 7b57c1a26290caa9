-- The audit that it works on. The job goes with it, as a study's does.
ALTER TABLE jobs ADD COLUMN audit_id BIGINT REFERENCES audits ON DELETE CASCADE;
UPDATE jobs SET audit_id = (SELECT id FROM audits WHERE name = jobs.subject)
WHERE kind = 'judge_with_model' AND study_id IS NULL;

-- Release 0.2.0 listed in a deletion's checkpoint the photos whose files it had yet to remove.
INSERT INTO file_holds (digest)
SELECT json_array_elements_text(CAST(checkpoint AS json) -> 'photos') FROM jobs
WHERE kind = 'delete_image_set' AND state = 'running';
