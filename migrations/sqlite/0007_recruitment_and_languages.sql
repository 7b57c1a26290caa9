-- A participant may have several submissions. SQLite can only drop a constraint by rebuilding the table.
CREATE TABLE new_submissions (
    id                     INTEGER PRIMARY KEY AUTOINCREMENT,
    token                  BLOB NOT NULL UNIQUE,
    study_id               BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    condition_id           BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    batch_id               BIGINT REFERENCES batches,
    placement              TEXT NOT NULL,
    -- Follows from the batch's submissions, and is worked out again whenever one of them changes.
    status                 TEXT NOT NULL,
    participant_id         TEXT,
    prolific_submission_id TEXT,
    prolific_study_id      TEXT,
    -- Null once erased.
    device                 TEXT,
    consent_digest         TEXT NOT NULL REFERENCES consent_texts,
    consented_at           DATETIME NOT NULL,
    -- The terms in force at consent.
    estimate_seconds       BIGINT NOT NULL,
    hourly_rate            BIGINT NOT NULL,
    currency               TEXT NOT NULL,
    bonus_cap              BIGINT NOT NULL,
    last_seen_at           DATETIME NOT NULL,
    -- The spans of active time, as JSON. They are only ever read and written whole.
    timeline               TEXT NOT NULL DEFAULT '[]',
    -- The server's clock supplied a span, for text that was written with no script running.
    has_untimed_work       BOOLEAN NOT NULL DEFAULT FALSE,
    -- Set by the finish.
    finished_at            DATETIME,
    seconds                BIGINT,
    time_source            TEXT,
    pasted_percent         BIGINT,
    signals                TEXT NOT NULL DEFAULT '',
    captions               BIGINT NOT NULL DEFAULT 0,
    reported_photos        BIGINT NOT NULL DEFAULT 0,
    awaits_acceptance      BOOLEAN NOT NULL DEFAULT FALSE,
    exclusion_reason       TEXT,
    comment                TEXT,
    -- What Prolific last said.
    prolific_status        TEXT,
    prolific_code          TEXT,
    prolific_seconds       BIGINT,
    prolific_bonus         BIGINT NOT NULL DEFAULT 0,
    -- A researcher's figure, in place of the earned bonus.
    granted_bonus          BIGINT,
    grant_reason           TEXT,
    grant_is_early         BOOLEAN NOT NULL DEFAULT FALSE,
    prolific_reward        BIGINT,
    approval_asked_at      DATETIME,
    bonus_read_at          DATETIME,
    author_id              BIGINT REFERENCES authors ON DELETE CASCADE,
    UNIQUE (study_id, prolific_submission_id),
    -- A preview holds no batch, and no query for balance, pay or exports selects its status.
    CHECK ((status = 'preview') = (batch_id IS NULL))
);
INSERT INTO new_submissions (id, token, study_id, condition_id, batch_id, placement, status, participant_id,
    prolific_submission_id, prolific_study_id, device, consent_digest, consented_at, estimate_seconds,
    hourly_rate, currency, bonus_cap, last_seen_at, timeline, has_untimed_work, finished_at, seconds,
    time_source, pasted_percent, signals, captions, reported_photos, awaits_acceptance, exclusion_reason,
    comment, prolific_status, prolific_code, prolific_seconds, prolific_bonus, granted_bonus, grant_reason,
    grant_is_early, prolific_reward, approval_asked_at, bonus_read_at, author_id)
SELECT id, token, study_id, condition_id, batch_id, placement, status, participant_id,
    prolific_submission_id, prolific_study_id, device, consent_digest, consented_at, estimate_seconds,
    hourly_rate, currency, bonus_cap, last_seen_at, timeline, has_untimed_work, finished_at, seconds,
    time_source, pasted_percent, signals, captions, reported_photos, awaits_acceptance, exclusion_reason,
    comment, prolific_status, prolific_code, prolific_seconds, prolific_bonus, granted_bonus, grant_reason,
    grant_is_early, prolific_reward, approval_asked_at, bonus_read_at, author_id
FROM submissions;
-- A submission's id is its worker's pseudonym, so that of a deleted one must not be used again.
DELETE FROM sqlite_sequence WHERE name = 'new_submissions';
INSERT INTO sqlite_sequence (name, seq) SELECT 'new_submissions', seq FROM sqlite_sequence WHERE name = 'submissions';
DROP TABLE submissions;
ALTER TABLE new_submissions RENAME TO submissions;
CREATE UNIQUE INDEX one_counted_for_each_batch ON submissions (batch_id) WHERE status = 'counted';
CREATE INDEX submissions_by_batch ON submissions (batch_id);
CREATE INDEX submissions_by_study ON submissions (study_id, id);
-- With all that a condition's tally reads.
CREATE INDEX submissions_by_status ON submissions (condition_id, status, last_seen_at, prolific_status, captions, seconds);
CREATE INDEX submissions_by_author ON submissions (author_id);

-- This counts the participant's submissions in the study, from 1.
ALTER TABLE submissions ADD COLUMN visit BIGINT NOT NULL DEFAULT 1;
CREATE UNIQUE INDEX submissions_by_participant ON submissions (study_id, participant_id, visit);
-- In an open study this is the random key of the consent form, so that one form starts one submission.
ALTER TABLE submissions ADD COLUMN consent_key BLOB;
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
INSERT INTO captions_to_recount (caption_id) SELECT id FROM captions WHERE octet_length(text) <> length(text);
