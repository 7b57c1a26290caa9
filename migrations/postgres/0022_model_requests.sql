-- What every request to a model has stays in `model_requests`. What it was about goes to a table for its kind.

-- A request for a caption. It has the caption if its reply was whole.
CREATE TABLE photo_requests (
    request_id          BIGINT PRIMARY KEY REFERENCES model_requests ON DELETE CASCADE,
    -- Copied from the request, for the unique index.
    model               TEXT NOT NULL,
    condition_id        BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    image_id            BIGINT NOT NULL REFERENCES images ON DELETE CASCADE,
    caption_id          BIGINT REFERENCES captions ON DELETE CASCADE,
    -- Its caption was stored with thinking or tags, or is a refusal or a broken reply.
    has_misread_caption BOOLEAN NOT NULL DEFAULT FALSE
);
INSERT INTO photo_requests
SELECT id, model, condition_id, image_id, caption_id, has_misread_caption FROM model_requests WHERE image_id IS NOT NULL;

-- A request to a judge. Its prediction holds while the hit has the same keywords, and its type the same guide.
CREATE TABLE hit_requests (
    request_id   BIGINT PRIMARY KEY REFERENCES model_requests ON DELETE CASCADE,
    -- Copied from the request, for the unique index.
    model        TEXT NOT NULL,
    hit_id       BIGINT NOT NULL REFERENCES hits ON DELETE CASCADE,
    keywords     TEXT NOT NULL,
    -- A digest of the type and the guide. Tacit fills in a missing one when it starts.
    instructions BIGINT,
    prediction   TEXT
);
INSERT INTO hit_requests
SELECT id, model, hit_id, keywords, instructions, prediction FROM model_requests WHERE hit_id IS NOT NULL;

-- A request about a benchmark's item. It belongs to neither a study nor an audit.
CREATE TABLE item_requests (
    request_id    BIGINT PRIMARY KEY REFERENCES model_requests ON DELETE CASCADE,
    answer_set_id BIGINT NOT NULL REFERENCES answer_sets ON DELETE CASCADE,
    item          BIGINT NOT NULL
);
INSERT INTO item_requests SELECT id, answer_set_id, item FROM model_requests WHERE answer_set_id IS NOT NULL;

ALTER TABLE model_requests
    DROP COLUMN condition_id, DROP COLUMN image_id, DROP COLUMN caption_id, DROP COLUMN has_misread_caption,
    DROP COLUMN hit_id, DROP COLUMN keywords, DROP COLUMN instructions, DROP COLUMN prediction,
    DROP COLUMN answer_set_id, DROP COLUMN item;
-- A digest of the model, the topic and the prompt, by which a run knows what it has asked before.
-- Tacit fills in a missing one when it starts.
ALTER TABLE model_requests ADD COLUMN digest BIGINT;

CREATE INDEX model_requests_without_digest ON model_requests (id) WHERE digest IS NULL;
CREATE INDEX photo_requests_by_condition ON photo_requests (condition_id);
CREATE INDEX photo_requests_by_image ON photo_requests (image_id, condition_id);
CREATE INDEX photo_requests_by_caption ON photo_requests (caption_id) WHERE caption_id IS NOT NULL;
CREATE UNIQUE INDEX one_model_caption ON photo_requests (image_id, condition_id, model) WHERE caption_id IS NOT NULL;
CREATE INDEX hit_requests_by_hit ON hit_requests (hit_id);
CREATE UNIQUE INDEX one_prediction ON hit_requests (hit_id, model, keywords, instructions) WHERE prediction IS NOT NULL;
CREATE INDEX item_requests_by_item ON item_requests (answer_set_id, item);

-- A request goes with what it was about, since its prompt or reply may quote a caption that is being erased.
-- A restore drops only the tables, so the function may be there already.
CREATE OR REPLACE FUNCTION delete_model_request() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM model_requests WHERE id = OLD.request_id;
    RETURN NULL;
END $$;
CREATE TRIGGER delete_photo_request AFTER DELETE ON photo_requests FOR EACH ROW EXECUTE FUNCTION delete_model_request();
CREATE TRIGGER delete_hit_request AFTER DELETE ON hit_requests FOR EACH ROW EXECUTE FUNCTION delete_model_request();
CREATE TRIGGER delete_item_request AFTER DELETE ON item_requests FOR EACH ROW EXECUTE FUNCTION delete_model_request();
