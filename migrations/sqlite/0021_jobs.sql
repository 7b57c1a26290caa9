-- The audit that it works on. The job goes with it, as a study's does.
ALTER TABLE jobs ADD COLUMN audit_id BIGINT REFERENCES audits ON DELETE CASCADE;
UPDATE jobs SET audit_id = (SELECT id FROM audits WHERE name = jobs.subject)
WHERE kind = 'judge_with_model' AND study_id IS NULL;

-- Release 0.2.0 listed in a deletion's checkpoint the photos whose files it had yet to remove.
INSERT INTO file_holds (digest)
SELECT photo.value FROM jobs, json_each(jobs.checkpoint, '$.photos') photo
WHERE kind = 'delete_image_set' AND state = 'running';
