ALTER TABLE studies ADD COLUMN analysis_plan TEXT NOT NULL DEFAULT '{}';
ALTER TABLE reasoning_types ADD COLUMN is_exploratory BOOLEAN NOT NULL DEFAULT FALSE;

-- It is long, and so stands apart from the study, which every request reads.
CREATE TABLE frozen_plans (
    study_id INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
    frozen   TEXT NOT NULL
);

-- A set without a row has Tacit's own names.
CREATE TABLE object_names (
    image_set_id INTEGER PRIMARY KEY REFERENCES image_sets ON DELETE CASCADE,
    names        TEXT NOT NULL
);

CREATE TABLE image_objects (
    image_id     INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
    -- The image's own set, repeated so that one index lists a set's objects.
    image_set_id BIGINT NOT NULL,
    is_by_model  BOOLEAN NOT NULL,
    seen         TEXT NOT NULL
);
CREATE INDEX image_objects_by_set ON image_objects (image_set_id, is_by_model);

-- A request for a list: of the objects in an image, or of words for what a caption leaves out.
CREATE TABLE list_requests (
    request_id INTEGER PRIMARY KEY REFERENCES model_requests ON DELETE CASCADE,
    image_id   BIGINT REFERENCES images ON DELETE CASCADE,
    caption_id BIGINT REFERENCES captions ON DELETE CASCADE
);
CREATE INDEX list_requests_by_image ON list_requests (image_id);
CREATE INDEX list_requests_by_caption ON list_requests (caption_id);
CREATE TRIGGER delete_list_request AFTER DELETE ON list_requests
BEGIN
    DELETE FROM model_requests WHERE id = OLD.request_id;
END;

-- The photos of an audit's captions that leave an object out, by the names that its corpus gives them.
CREATE TABLE audit_photos (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    audit_id BIGINT NOT NULL REFERENCES audits ON DELETE CASCADE,
    image    TEXT NOT NULL,
    photo    TEXT NOT NULL
);
CREATE INDEX audit_photos_by_audit ON audit_photos (audit_id);
CREATE INDEX audit_photos_by_photo ON audit_photos (photo);
