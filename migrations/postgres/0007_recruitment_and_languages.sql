-- A participant may have several submissions.
ALTER TABLE submissions DROP CONSTRAINT submissions_study_id_participant_id_key;

-- This counts the participant's submissions in the study, from 1.
ALTER TABLE submissions ADD COLUMN visit BIGINT NOT NULL DEFAULT 1;
CREATE UNIQUE INDEX submissions_by_participant ON submissions (study_id, participant_id, visit);
-- In an open study this is the random key of the consent form, so that one form starts one submission.
ALTER TABLE submissions ADD COLUMN consent_key UUID;
CREATE UNIQUE INDEX submissions_by_consent_key ON submissions (study_id, consent_key) WHERE consent_key IS NOT NULL;
-- These two follow the worker through the comprehension questions.
ALTER TABLE submissions ADD COLUMN awaits_answers BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE submissions ADD COLUMN wrong_tries BIGINT NOT NULL DEFAULT 0;

-- Either of these keeps a participant from further batches.
ALTER TABLE authors ADD COLUMN is_barred BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE authors ADD COLUMN is_excluded BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE authors SET is_excluded = TRUE WHERE id IN (SELECT author_id FROM submissions WHERE exclusion_reason IS NOT NULL);
-- It was excluded by itself, and so stays excluded when its worker is restored.
ALTER TABLE submissions ADD COLUMN is_excluded_alone BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE studies ADD COLUMN recruitment TEXT NOT NULL DEFAULT 'prolific';
ALTER TABLE studies ADD COLUMN participant_parameter TEXT NOT NULL DEFAULT 'id';
ALTER TABLE studies ADD COLUMN return_url TEXT;
ALTER TABLE studies ADD COLUMN submissions_per_participant BIGINT NOT NULL DEFAULT 1;
ALTER TABLE studies ADD COLUMN language TEXT NOT NULL DEFAULT 'en';
-- The study's own texts for the workers' pages, as a JSON object.
ALTER TABLE studies ADD COLUMN replacements TEXT NOT NULL DEFAULT '{}';
ALTER TABLE studies ADD COLUMN no_ai_notice BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE conditions ADD COLUMN min_characters BIGINT;
ALTER TABLE conditions ADD COLUMN questions TEXT;

ALTER TABLE captions ADD COLUMN was_begun_after_leaving BOOLEAN NOT NULL DEFAULT FALSE;
-- A hash of the study and the caption's words, set by the finish, by which shared text is found.
ALTER TABLE captions ADD COLUMN fingerprint BIGINT;
CREATE INDEX captions_by_fingerprint ON captions (fingerprint, id) WHERE fingerprint IS NOT NULL;
ALTER TABLE captions ADD COLUMN set_aside_reason TEXT;
CREATE INDEX captions_set_aside ON captions (condition_id) WHERE set_aside_reason IS NOT NULL;

-- The rules for words and keywords have changed for text outside ASCII. A migration cannot apply
-- them, so it lists the captions for Tacit to count again.
CREATE TABLE captions_to_recount (
    caption_id BIGINT PRIMARY KEY REFERENCES captions ON DELETE CASCADE
);
INSERT INTO captions_to_recount (caption_id) SELECT id FROM captions WHERE text ~ '[^\x01-\x7f]';
