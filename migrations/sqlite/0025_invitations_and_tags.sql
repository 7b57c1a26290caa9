CREATE TABLE invitations (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id       BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    -- The person's name, which their submissions have as their id.
    participant_id TEXT NOT NULL,
    -- What their link holds in place of the name.
    secret         BLOB NOT NULL UNIQUE,
    UNIQUE (study_id, participant_id)
);

CREATE TABLE image_tags (
    image_id     BIGINT NOT NULL REFERENCES images ON DELETE CASCADE,
    -- The image's own set, repeated so that one index lists a set's tags.
    image_set_id BIGINT NOT NULL,
    name         TEXT NOT NULL,
    value        TEXT NOT NULL,
    -- The value's first characters. PostgreSQL cannot index a long text.
    value_start  TEXT NOT NULL,
    PRIMARY KEY (image_id, name)
);
CREATE INDEX image_tags_by_value ON image_tags (image_set_id, name, value_start, image_id);

-- The gallery sorts by length.
CREATE INDEX captions_by_length ON captions (words, id);
-- The gallery offers the signals that a study's submissions have.
CREATE INDEX submissions_with_signals ON submissions (study_id, status, signals) WHERE signals <> '';
