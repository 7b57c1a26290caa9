-- Drafts move from `captions` to `items`, which every task shares.

-- One thing on a worker's page, and their response to it. Its study's task says what `shown` refers to.
CREATE TABLE items (
    id                      INTEGER PRIMARY KEY,
    submission_id           BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    -- Its place on the page, from 0.
    position                BIGINT NOT NULL,
    shown                   BIGINT NOT NULL,
    text                    TEXT NOT NULL DEFAULT '',
    choice                  TEXT,
    problem                 TEXT,
    revision                BIGINT NOT NULL DEFAULT 0,
    stamp_tab               BIGINT,
    stamp_typed_at          BIGINT,
    pasted                  BIGINT NOT NULL DEFAULT 0,
    was_begun_after_leaving BOOLEAN NOT NULL DEFAULT FALSE,
    -- Set by the finish. A gap is a reported photo without a response.
    is_gap                  BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (submission_id, position)
);
INSERT INTO items (id, submission_id, position, shown, text, problem, revision, stamp_tab, stamp_typed_at, pasted,
    was_begun_after_leaving, is_gap)
SELECT id, submission_id, position, image_id, text, problem, revision, stamp_tab, stamp_typed_at, pasted,
    was_begun_after_leaving, is_gap
FROM captions WHERE submission_id IS NOT NULL ORDER BY id;

-- Items and captions take their ids from one counter, so that a worker's caption can have its item's id.
CREATE TABLE counters (
    name       TEXT PRIMARY KEY,
    last_given BIGINT NOT NULL
);
INSERT INTO counters SELECT 'items', seq FROM sqlite_sequence WHERE name = 'captions' AND seq > 0;

CREATE TABLE new_earlier_texts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id  BIGINT NOT NULL REFERENCES items ON DELETE CASCADE,
    -- A stale tab keeps one row up to date for as long as it types on the same revision.
    tab      BIGINT,
    base     BIGINT,
    typed_at BIGINT,
    text     TEXT NOT NULL,
    UNIQUE (item_id, tab, base)
);
INSERT INTO new_earlier_texts SELECT id, caption_id, tab, base, typed_at, text FROM earlier_texts;
DROP TABLE earlier_texts;
ALTER TABLE new_earlier_texts RENAME TO earlier_texts;
CREATE INDEX earlier_texts_in_order ON earlier_texts (item_id, id);

-- Finished text.
CREATE TABLE new_captions (
    id                 INTEGER PRIMARY KEY,
    condition_id       BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    -- These two name a worker's item.
    submission_id      BIGINT,
    position           BIGINT,
    author_id          BIGINT REFERENCES authors ON DELETE CASCADE,
    -- When it was stored, unless a worker wrote it.
    imported_at        DATETIME,
    image_id           BIGINT NOT NULL REFERENCES images,
    text               TEXT NOT NULL DEFAULT '',
    words              BIGINT NOT NULL DEFAULT 0,
    active_seconds     BIGINT,
    since              BIGINT NOT NULL DEFAULT 0,
    until              BIGINT,
    fingerprint        BIGINT,
    set_aside_reason   TEXT,
    breaks_length_rule BOOLEAN NOT NULL DEFAULT FALSE,
    sample_seed        BIGINT,
    -- worker, import, model or report.
    origin             TEXT NOT NULL,
    UNIQUE (submission_id, position),
    FOREIGN KEY (submission_id, position) REFERENCES items (submission_id, position) ON DELETE CASCADE,
    CHECK ((origin = 'worker') = (submission_id IS NOT NULL))
);
INSERT INTO new_captions
SELECT id, condition_id, submission_id, position, author_id, imported_at, image_id, text, words, active_seconds,
    since, until, fingerprint, set_aside_reason, breaks_length_rule, sample_seed,
    CASE WHEN submission_id IS NOT NULL THEN 'worker' WHEN sample_seed IS NOT NULL THEN 'report'
        WHEN author_id IN (SELECT id FROM authors WHERE kind = 'model') THEN 'model' ELSE 'import' END
FROM captions WHERE submission_id IS NULL
    OR NOT (is_gap OR submission_id IN (SELECT id FROM submissions WHERE finished_at IS NULL OR batch_id IS NULL));
DROP TABLE captions;
ALTER TABLE new_captions RENAME TO captions;
DELETE FROM captions_to_recount WHERE caption_id NOT IN (SELECT id FROM captions);
CREATE INDEX captions_by_image ON captions (image_id);
CREATE INDEX captions_by_condition ON captions (condition_id, submission_id);
CREATE INDEX captions_by_author ON captions (author_id);
CREATE INDEX captions_imported ON captions (condition_id, since, until) WHERE origin <> 'worker';
CREATE INDEX captions_ending ON captions (condition_id, until) WHERE until IS NOT NULL;
CREATE INDEX captions_by_fingerprint ON captions (fingerprint, id) WHERE fingerprint IS NOT NULL;
CREATE INDEX captions_set_aside ON captions (condition_id) WHERE set_aside_reason IS NOT NULL;

ALTER TABLE studies ADD COLUMN task TEXT NOT NULL DEFAULT 'caption';
-- The image set or the benchmark that its items come from. It goes by name, because a draft may come first.
ALTER TABLE studies RENAME COLUMN image_set TO source;
ALTER TABLE studies RENAME COLUMN images_per_worker TO items_per_worker;
ALTER TABLE studies RENAME COLUMN captions_per_image TO responses_per_item;

-- What a study shows, in the groups that become its batches.
CREATE TABLE study_items (
    study_id    BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    image_group BIGINT NOT NULL,
    shown       BIGINT NOT NULL,
    PRIMARY KEY (study_id, image_group, shown)
);
INSERT INTO study_items SELECT study_id, image_group, image_id FROM study_images;
DROP TABLE study_images;
CREATE INDEX study_items_by_shown ON study_items (shown);

CREATE TABLE new_person_answers (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    benchmark_id  BIGINT NOT NULL REFERENCES benchmarks ON DELETE CASCADE,
    -- The name of a member of staff.
    person        TEXT,
    item          BIGINT NOT NULL,
    choice        BIGINT NOT NULL,
    -- These two name a worker's item.
    submission_id BIGINT,
    position      BIGINT,
    UNIQUE (benchmark_id, person, item),
    UNIQUE (submission_id, position),
    FOREIGN KEY (submission_id, position) REFERENCES items (submission_id, position) ON DELETE CASCADE,
    CHECK ((person IS NULL) <> (submission_id IS NULL))
);
INSERT INTO new_person_answers (id, benchmark_id, person, item, choice)
SELECT id, benchmark_id, person, item, choice FROM person_answers;
DROP TABLE person_answers;
ALTER TABLE new_person_answers RENAME TO person_answers;
