-- Drafts move from `captions` to `items`, which every task shares.

-- One thing on a worker's page, and their response to it. Its study's task says what `shown` refers to.
CREATE TABLE items (
    id                      BIGINT PRIMARY KEY,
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
INSERT INTO counters SELECT 'items', last_given FROM (
    SELECT GREATEST(MAX(id), pg_sequence_last_value(CAST(pg_get_serial_sequence('captions', 'id') AS regclass))) AS last_given
    FROM captions
) AS given WHERE last_given > 0;

ALTER TABLE earlier_texts DROP CONSTRAINT earlier_texts_caption_id_fkey;
ALTER TABLE earlier_texts RENAME COLUMN caption_id TO item_id;
ALTER TABLE earlier_texts ADD FOREIGN KEY (item_id) REFERENCES items ON DELETE CASCADE;

-- From now on it holds finished text.
DELETE FROM captions WHERE is_gap;
DELETE FROM captions WHERE submission_id IN (SELECT id FROM submissions WHERE finished_at IS NULL OR batch_id IS NULL);
ALTER TABLE captions ALTER COLUMN id DROP IDENTITY, DROP CONSTRAINT captions_submission_id_fkey,
    DROP COLUMN problem, DROP COLUMN revision, DROP COLUMN stamp_tab, DROP COLUMN stamp_typed_at, DROP COLUMN pasted,
    DROP COLUMN is_gap, DROP COLUMN was_begun_after_leaving,
    -- worker, import, model or report. The default spares workers' captions from being written again.
    ADD COLUMN origin TEXT NOT NULL DEFAULT 'worker';
DROP INDEX captions_imported;
UPDATE captions SET origin = CASE WHEN sample_seed IS NOT NULL THEN 'report'
    WHEN author_id IN (SELECT id FROM authors WHERE kind = 'model') THEN 'model' ELSE 'import' END
WHERE submission_id IS NULL;
ALTER TABLE captions ALTER COLUMN origin DROP DEFAULT,
    ADD FOREIGN KEY (submission_id, position) REFERENCES items (submission_id, position) ON DELETE CASCADE,
    ADD CHECK ((origin = 'worker') = (submission_id IS NOT NULL));
CREATE INDEX captions_imported ON captions (condition_id, since, until) WHERE origin <> 'worker';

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

-- An answer has the name of a member of staff, or else the submission and position of a worker's item.
ALTER TABLE person_answers ALTER COLUMN person DROP NOT NULL,
    ADD COLUMN submission_id BIGINT, ADD COLUMN position BIGINT,
    ADD UNIQUE (submission_id, position),
    ADD FOREIGN KEY (submission_id, position) REFERENCES items (submission_id, position) ON DELETE CASCADE,
    ADD CHECK ((person IS NULL) <> (submission_id IS NULL));
