ALTER TABLE models ADD COLUMN temperature TEXT NOT NULL DEFAULT '0';

-- The version of the rules by which the reply was read. Tacit reads those with a lower one again.
ALTER TABLE model_requests ADD COLUMN reader BIGINT NOT NULL DEFAULT 0;
CREATE INDEX model_requests_by_reader ON model_requests (reader, id);
-- Its caption was stored with thinking or tags, or is a refusal or a broken reply.
ALTER TABLE model_requests ADD COLUMN has_misread_caption BOOLEAN NOT NULL DEFAULT FALSE;
-- A digest of the type and the guide that a judge was given. Its prediction holds while they stay the same.
ALTER TABLE model_requests ADD COLUMN instructions BIGINT;
DROP INDEX one_prediction;
CREATE UNIQUE INDEX one_prediction ON model_requests (hit_id, model, keywords, instructions) WHERE prediction IS NOT NULL;

-- Which of Tacit's prompts a run used. Answers from a file have none.
ALTER TABLE answer_sets ADD COLUMN prompt TEXT;
UPDATE answer_sets SET prompt = 'file_order' WHERE model_id IS NOT NULL;
-- The version of the rules by which the replies in its file were read.
ALTER TABLE answer_sets ADD COLUMN reader BIGINT NOT NULL DEFAULT 0;

-- The options' places in the file, in the order in which the model got them. Empty for the file's order.
ALTER TABLE answers ADD COLUMN shown TEXT NOT NULL DEFAULT '';
-- The text is all of a reply, and neither the start of one nor a list of scores.
ALTER TABLE answers ADD COLUMN has_whole_reply BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE answers SET has_whole_reply = TRUE
WHERE text <> '' AND LENGTH(text) < 30000 AND text NOT LIKE 'Tied scores: %';
-- A researcher's reading, which is scored in place of `choice`. It may be that no option was chosen.
ALTER TABLE answers ADD COLUMN corrected_by TEXT;
ALTER TABLE answers ADD COLUMN corrected_choice BIGINT;

-- What a running job is waiting for, in words.
ALTER TABLE jobs ADD COLUMN pause TEXT;
-- A run must not go on with another prompt than it began with.
UPDATE jobs SET state = 'stopped',
    report = '{"text":"an upgrade interrupted it. The replies so far are kept; start it again","warnings":[]}'
WHERE state = 'running' AND kind IN ('caption_with_model', 'judge_with_model', 'answer_with_model');
