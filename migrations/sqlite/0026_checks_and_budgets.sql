ALTER TABLE studies ADD COLUMN budget BIGINT;
-- Tacit has paused the listing on Prolific, and nobody has been admitted since.
ALTER TABLE studies ADD COLUMN has_paused_listing BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE studies ADD COLUMN planted_percent BIGINT NOT NULL DEFAULT 10;
ALTER TABLE studies ADD COLUMN block_pasting BOOLEAN NOT NULL DEFAULT FALSE;

-- The characters that came into its box with no input from a person.
ALTER TABLE items ADD COLUMN untyped BIGINT NOT NULL DEFAULT 0;
-- What it showed has been erased or removed. It takes no draft, and needs no response.
ALTER TABLE items ADD COLUMN is_withdrawn BOOLEAN NOT NULL DEFAULT FALSE;

-- These two follow from a worker's item, which an export then need not read.
ALTER TABLE captions ADD COLUMN pasted_percent BIGINT NOT NULL DEFAULT 0;
ALTER TABLE captions ADD COLUMN untyped_percent BIGINT NOT NULL DEFAULT 0;
UPDATE captions SET pasted_percent = MIN(100, 100 * (SELECT pasted FROM items WHERE items.id = captions.id) / LENGTH(text))
WHERE origin = 'worker' AND text <> '' AND id IN (SELECT id FROM items WHERE pasted > 0);

-- What its checks come to, and the edit that has its final text. They are worked out again whenever a check changes.
ALTER TABLE captions ADD COLUMN check_outcome TEXT;
ALTER TABLE captions ADD COLUMN final_check_id BIGINT;
CREATE INDEX captions_checked ON captions (condition_id, check_outcome) WHERE check_outcome IS NOT NULL;
-- The verdict of the model that checked it last, and that model's name.
ALTER TABLE captions ADD COLUMN model_check TEXT;
ALTER TABLE captions ADD COLUMN checking_model TEXT;
CREATE INDEX captions_checked_by_model ON captions (condition_id) WHERE model_check IS NOT NULL;

-- People's verdicts on whole captions. A model's are in check_requests.
CREATE TABLE checks (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    caption_id    BIGINT NOT NULL REFERENCES captions ON DELETE CASCADE,
    -- The edit whose text was shown. Null if that was the text as written.
    basis_id      BIGINT REFERENCES checks ON DELETE CASCADE,
    verdict       TEXT NOT NULL,
    text          TEXT,
    -- The name of a member of staff.
    person        TEXT,
    -- These two name a worker's item.
    submission_id BIGINT,
    position      BIGINT,
    is_ruling     BOOLEAN NOT NULL,
    -- The caption came up by chance, and neither a person nor a model picked it.
    is_drawn      BOOLEAN NOT NULL,
    -- Its submission is counted, or its member of staff has not taken it back.
    counts        BOOLEAN NOT NULL,
    made_at       DATETIME NOT NULL,
    UNIQUE (submission_id, position),
    FOREIGN KEY (submission_id, position) REFERENCES items (submission_id, position) ON DELETE CASCADE,
    CHECK ((person IS NULL) <> (submission_id IS NULL)),
    CHECK ((verdict = 'edited') = (text IS NOT NULL))
);
CREATE INDEX checks_by_caption ON checks (caption_id);
CREATE INDEX checks_by_basis ON checks (basis_id) WHERE basis_id IS NOT NULL;
CREATE INDEX checks_by_person ON checks (person, id) WHERE person IS NOT NULL;

-- The captions that a check's workers are to get.
CREATE TABLE captions_to_check (
    study_id    BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    caption_id  BIGINT NOT NULL REFERENCES captions ON DELETE CASCADE,
    -- Random. Captions go into groups in this order.
    place       BIGINT NOT NULL,
    -- These two are set when the first worker gets it, so that all of the study's checkers see one text.
    image_group BIGINT,
    basis_id    BIGINT REFERENCES checks ON DELETE CASCADE,
    PRIMARY KEY (caption_id, study_id)
);
CREATE INDEX captions_to_check_by_group ON captions_to_check (study_id, image_group, place);
CREATE INDEX captions_to_check_in_order ON captions_to_check (study_id, place);
CREATE INDEX captions_to_check_by_basis ON captions_to_check (basis_id) WHERE basis_id IS NOT NULL;

-- What an item of a check shows. The item's own id is its `shown`.
CREATE TABLE check_items (
    item_id    INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    caption_id BIGINT NOT NULL REFERENCES captions ON DELETE CASCADE,
    basis_id   BIGINT REFERENCES checks ON DELETE CASCADE,
    image_id   BIGINT NOT NULL REFERENCES images ON DELETE CASCADE,
    -- As it is shown, without ids and codes.
    text       TEXT NOT NULL,
    -- The caption is another photo's.
    is_planted BOOLEAN NOT NULL,
    -- Set by the finish, for a planted item.
    is_caught  BOOLEAN
);
CREATE INDEX check_items_by_caption ON check_items (caption_id);
CREATE INDEX check_items_by_image ON check_items (image_id);
CREATE INDEX check_items_by_basis ON check_items (basis_id) WHERE basis_id IS NOT NULL;

-- A checker's draft is a copy of the caption, and so must go when that does.
CREATE TRIGGER withdraw_item AFTER DELETE ON check_items
BEGIN
    UPDATE items SET is_withdrawn = TRUE, text = '', choice = NULL, revision = revision + 1 WHERE id = OLD.item_id;
    DELETE FROM earlier_texts WHERE item_id = OLD.item_id;
END;

-- A checker without an id, and an author in another study whose work their browser remembered.
CREATE TABLE same_authors (
    author_id BIGINT NOT NULL REFERENCES authors ON DELETE CASCADE,
    other_id  BIGINT NOT NULL REFERENCES authors ON DELETE CASCADE,
    PRIMARY KEY (author_id, other_id)
);
CREATE INDEX same_authors_by_other ON same_authors (other_id);

CREATE TABLE check_requests (
    request_id INTEGER PRIMARY KEY REFERENCES model_requests ON DELETE CASCADE,
    -- Copied from the request, for the unique index.
    model      TEXT NOT NULL,
    caption_id BIGINT NOT NULL REFERENCES captions ON DELETE CASCADE,
    verdict    TEXT
);
CREATE INDEX check_requests_by_caption ON check_requests (caption_id);
CREATE UNIQUE INDEX one_model_check ON check_requests (caption_id, model) WHERE verdict IS NOT NULL;
CREATE TRIGGER delete_check_request AFTER DELETE ON check_requests
BEGIN
    DELETE FROM model_requests WHERE id = OLD.request_id;
END;

-- The captions whose photos are collected again, each with the batch that does so. Its group has a negative number.
CREATE TABLE recollections (
    caption_id INTEGER PRIMARY KEY REFERENCES captions ON DELETE CASCADE,
    batch_id   BIGINT NOT NULL REFERENCES batches ON DELETE CASCADE
);
CREATE INDEX recollections_by_batch ON recollections (batch_id);
