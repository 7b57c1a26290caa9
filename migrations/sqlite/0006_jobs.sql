-- Long work that can be watched, cancelled and resumed.
CREATE TABLE jobs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    kind          TEXT NOT NULL,
    study_id      BIGINT REFERENCES studies ON DELETE CASCADE,
    -- The name of the study or the image set that it works on.
    subject       TEXT NOT NULL,
    actor         TEXT NOT NULL,
    state         TEXT NOT NULL,
    can_cancel    BOOLEAN NOT NULL,
    is_cancelling BOOLEAN NOT NULL DEFAULT FALSE,
    -- All that it takes to go on from the last step, as JSON.
    checkpoint    TEXT,
    done          BIGINT NOT NULL DEFAULT 0,
    total         BIGINT NOT NULL DEFAULT 0,
    -- This is raised by each process that takes the job over, which locks the one before it out.
    attempt       BIGINT NOT NULL DEFAULT 1,
    lease_until   DATETIME NOT NULL,
    -- How it ended, or why its last attempt failed, as JSON.
    report        TEXT
);

-- The rows of a file that a job has yet to import, as JSON.
CREATE TABLE job_inputs (
    job_id   BIGINT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position BIGINT NOT NULL,
    data     TEXT NOT NULL,
    PRIMARY KEY (job_id, position)
);

DROP TABLE image_imports;

-- What is deleted is first hidden, and gives up its name. A job then removes its rows.
ALTER TABLE studies ADD COLUMN is_deleted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE image_sets ADD COLUMN is_deleted BOOLEAN NOT NULL DEFAULT FALSE;

-- This is raised by every change to a study's pay, so that the pay can be read before it is locked.
ALTER TABLE studies ADD COLUMN pay_revision BIGINT NOT NULL DEFAULT 0;

-- Readers see one version of a study: the rows with `since <= version`, and with no `until` or
-- `version < until`. A job writes the next version out of their sight, and then raises the number.
ALTER TABLE studies ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
-- The lexicon and the review settings of the next version, as JSON, while one is being prepared.
ALTER TABLE studies ADD COLUMN next_rules TEXT;

ALTER TABLE conditions ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE label_imports ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE label_imports ADD COLUMN until BIGINT;
ALTER TABLE captions ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE captions ADD COLUMN until BIGINT;
CREATE INDEX captions_imported ON captions (condition_id, since, until) WHERE imported_at IS NOT NULL;
CREATE INDEX captions_ending ON captions (condition_id, until) WHERE until IS NOT NULL;

-- What a hit is under one version's lexicon and labels. A hit that the lexicon no longer finds has
-- no state, and stays for its labels in case the lexicon changes back.
CREATE TABLE hit_states (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    hit_id      BIGINT NOT NULL REFERENCES hits ON DELETE CASCADE,
    since       BIGINT NOT NULL,
    until       BIGINT,
    -- This is empty for a caption that was sampled because it has no keyword.
    keywords    TEXT NOT NULL,
    -- What its labels come to, and the reviewers whose labels hold.
    verdict     TEXT,
    stage       TEXT NOT NULL,
    labelled_by TEXT NOT NULL,
    -- These are copied from the hit and from its submission, so that the queue is one index.
    study_id    BIGINT,
    audit_id    BIGINT,
    place       BIGINT NOT NULL,
    inclusion   TEXT NOT NULL
);
INSERT INTO hit_states
    (hit_id, since, keywords, verdict, stage, labelled_by, study_id, audit_id, place, inclusion)
SELECT h.id, 0, h.keywords, h.verdict, h.stage,
    COALESCE((SELECT group_concat(DISTINCT reviewer_id) FROM labels
              WHERE hit_id = h.id AND holds), ''),
    h.study_id, h.audit_id, h.place,
    CASE WHEN h.is_counted THEN 'counted' WHEN NOT h.is_counted THEN 'uncounted' ELSE 'withdrawn' END
FROM hits h WHERE NOT h.is_retired ORDER BY h.id;
CREATE UNIQUE INDEX hit_states_by_hit ON hit_states (hit_id, since);
CREATE INDEX hit_states_to_review ON hit_states (study_id, stage, inclusion, place, since, until);
CREATE INDEX hit_states_with_labels ON hit_states (stage) WHERE verdict IS NOT NULL;
CREATE INDEX hit_states_by_audit ON hit_states (audit_id, place) WHERE audit_id IS NOT NULL;
CREATE INDEX hit_states_beginning ON hit_states (study_id, since);
CREATE INDEX hit_states_ending ON hit_states (study_id, until) WHERE until IS NOT NULL;

DROP INDEX hits_to_review;
DROP INDEX hits_with_labels;
ALTER TABLE hits DROP COLUMN keywords;
ALTER TABLE hits DROP COLUMN is_retired;
ALTER TABLE hits DROP COLUMN is_counted;
ALTER TABLE hits DROP COLUMN verdict;
ALTER TABLE hits DROP COLUMN stage;
-- Both follow from a hit's other labels and its keywords, so they differ between versions.
ALTER TABLE labels DROP COLUMN is_current;
ALTER TABLE labels DROP COLUMN holds;

-- Results are computed from these counts of finished captions and their hits. Each submission has
-- a row, and so has each author of a condition's imported captions.
CREATE TABLE caption_counts (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id      BIGINT NOT NULL,
    condition_id  BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    author_id     BIGINT NOT NULL REFERENCES authors ON DELETE CASCADE,
    submission_id BIGINT REFERENCES submissions ON DELETE CASCADE,
    since         BIGINT NOT NULL,
    until         BIGINT,
    inclusion     TEXT NOT NULL,
    counts        TEXT NOT NULL
);
INSERT INTO caption_counts (study_id, condition_id, author_id, submission_id, since, inclusion, counts)
SELECT k.study_id, k.id, a.id, CASE WHEN m.author > 0 THEN m.author END, 0,
    CASE WHEN m.is_counted THEN 'counted' WHEN NOT m.is_counted THEN 'uncounted' ELSE 'withdrawn' END,
    m.summary
FROM summaries m JOIN conditions k ON k.id = m.condition_id
JOIN authors a ON a.study_id = k.study_id AND a.number = ABS(m.author)
    AND a.kind = CASE WHEN m.author > 0 THEN 'participant' WHEN m.author < 0 THEN 'imported' ELSE 'unnamed' END;
DROP TABLE summaries;
CREATE INDEX caption_counts_by_condition ON caption_counts (condition_id);
CREATE INDEX caption_counts_by_author ON caption_counts (author_id);
CREATE INDEX caption_counts_by_submission ON caption_counts (submission_id);
CREATE INDEX caption_counts_beginning ON caption_counts (study_id, since);
CREATE INDEX caption_counts_ending ON caption_counts (study_id, until) WHERE until IS NOT NULL;
