-- A study on Prolific that workers come from, as Prolific last described it.
CREATE TABLE prolific_listings (
    study_id    BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    prolific_id TEXT NOT NULL,
    is_draft    BOOLEAN NOT NULL,
    reward      BIGINT NOT NULL,
    places      BIGINT NOT NULL,
    codes       TEXT NOT NULL,
    -- The currency of its workspace. It is null if Prolific did not say.
    currency    TEXT,
    PRIMARY KEY (study_id, prolific_id)
);

-- This is set before the call that makes the draft, so that a second click makes no second draft.
ALTER TABLE studies ADD COLUMN draft_asked_at DATETIME;
-- The terms that were last sent to the draft, as JSON. Only those that change are sent again.
ALTER TABLE studies ADD COLUMN draft_terms TEXT;

-- What Prolific pays on approval, where that is known.
ALTER TABLE submissions ADD COLUMN prolific_reward BIGINT;
ALTER TABLE submissions ADD COLUMN approval_asked_at DATETIME;
-- When Prolific last said, of this submission alone, which bonuses it has paid.
ALTER TABLE submissions ADD COLUMN bonus_read_at DATETIME;

-- The mismatches with Prolific that a researcher has dealt with.
CREATE TABLE cleared_mismatches (
    submission_id BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    kind          TEXT NOT NULL,
    -- The sum in question. A mismatch over another sum is a new one.
    amount        BIGINT NOT NULL,
    PRIMARY KEY (submission_id, kind, amount)
);
ALTER TABLE unknown_submissions ADD COLUMN is_cleared BOOLEAN NOT NULL DEFAULT FALSE;
