ALTER TABLE conditions ADD COLUMN input TEXT NOT NULL DEFAULT 'typing';
ALTER TABLE conditions ADD COLUMN min_seconds BIGINT;
ALTER TABLE conditions ADD COLUMN among BIGINT;
ALTER TABLE studies ADD COLUMN transcriber TEXT;
ALTER TABLE studies ADD COLUMN publish_recordings BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE studies ADD COLUMN lookalikes_by TEXT;
ALTER TABLE studies ADD COLUMN among BIGINT NOT NULL DEFAULT 4;
-- Its consent text said that recordings may be published.
ALTER TABLE submissions ADD COLUMN may_publish_voice BOOLEAN NOT NULL DEFAULT FALSE;
-- A request holds a file until this moment, as a job does while it runs.
ALTER TABLE file_holds ADD COLUMN held_until DATETIME;

-- Those who have agreed to a study with speech, and have not got a batch. A row goes when its person does.
CREATE TABLE microphone_checks (
    token    BLOB NOT NULL PRIMARY KEY,
    study_id BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    -- A digest of their id, or of their consent form's key. A purge empties it.
    person   TEXT,
    outcome  TEXT NOT NULL,
    UNIQUE (study_id, person)
);

-- The sound from one press of Record to the next press of Stop.
CREATE TABLE takes (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id     BIGINT NOT NULL REFERENCES items ON DELETE CASCADE,
    -- The browser's name for it.
    take_key    BLOB NOT NULL,
    -- The number of the next sample that the browser is to send.
    next_sample BIGINT NOT NULL,
    meter       TEXT NOT NULL,
    transcript  TEXT,
    -- The endpoint's name for the model that gave the transcript.
    transcriber TEXT,
    is_in_box   BOOLEAN NOT NULL DEFAULT FALSE,
    -- Its worker has started again. The row stays, so that sound which is still on its way is not kept.
    is_discarded BOOLEAN NOT NULL DEFAULT FALSE,
    -- When it is next sent to the transcriber. Null once it needs no transcript.
    due_at      DATETIME,
    failures    BIGINT NOT NULL DEFAULT 0,
    failure     TEXT,
    UNIQUE (item_id, take_key)
);
CREATE INDEX takes_due ON takes (due_at) WHERE due_at IS NOT NULL;

-- A take's sound, in the files in which it came.
CREATE TABLE sound_files (
    take_id      BIGINT NOT NULL REFERENCES takes ON DELETE CASCADE,
    first_sample BIGINT NOT NULL,
    digest       TEXT NOT NULL UNIQUE,
    PRIMARY KEY (take_id, first_sample)
);
CREATE TRIGGER release_sound AFTER DELETE ON sound_files
BEGIN
    INSERT INTO file_holds (digest) VALUES (OLD.digest);
END;

-- The finished items that get their caption once their recording is transcribed.
CREATE TABLE awaited_captions (
    item_id  INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    study_id BIGINT NOT NULL,
    -- The transcript has come, and made no caption.
    has_failed BOOLEAN NOT NULL
);
CREATE INDEX awaited_captions_by_study ON awaited_captions (study_id);

-- These four are null unless the caption was spoken. They outlast its recording.
ALTER TABLE captions ADD COLUMN spoken_seconds BIGINT;
ALTER TABLE captions ADD COLUMN transcript TEXT;
ALTER TABLE captions ADD COLUMN transcriber TEXT;
ALTER TABLE captions ADD COLUMN transcript_use TEXT;

-- The photos among which an image is shown, with a row for the image itself.
CREATE TABLE lookalikes (
    study_id  BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    among     BIGINT NOT NULL,
    image_id  BIGINT NOT NULL REFERENCES images ON DELETE CASCADE,
    member_id BIGINT NOT NULL REFERENCES images ON DELETE CASCADE,
    -- What the members have in common.
    basis     TEXT NOT NULL,
    PRIMARY KEY (study_id, among, image_id, member_id)
);
CREATE INDEX lookalikes_by_image ON lookalikes (image_id);
CREATE INDEX lookalikes_by_member ON lookalikes (member_id);

-- The photos that one item shows, in its own order.
CREATE TABLE item_photos (
    item_id  BIGINT NOT NULL REFERENCES items ON DELETE CASCADE,
    place    BIGINT NOT NULL,
    image_id BIGINT NOT NULL REFERENCES images ON DELETE CASCADE,
    PRIMARY KEY (item_id, place)
);
CREATE INDEX item_photos_by_image ON item_photos (image_id);

-- What the instructions said of one item's photo, with its tags as they were then.
CREATE TABLE item_instructions (
    item_id INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    text    TEXT NOT NULL
);

-- Workers' guesses. What an item showed is in check_items and item_photos.
CREATE TABLE guesses (
    item_id      INTEGER PRIMARY KEY REFERENCES check_items ON DELETE CASCADE,
    chosen_place BIGINT NOT NULL,
    is_right     BOOLEAN NOT NULL
);

CREATE TABLE guess_requests (
    request_id   INTEGER PRIMARY KEY REFERENCES model_requests ON DELETE CASCADE,
    -- These two are copied from the request, for the unique index.
    study_id     BIGINT NOT NULL,
    model        TEXT NOT NULL,
    caption_id   BIGINT NOT NULL REFERENCES captions ON DELETE CASCADE,
    among        BIGINT NOT NULL,
    right_place  BIGINT NOT NULL,
    chosen_place BIGINT
);
CREATE INDEX guess_requests_by_caption ON guess_requests (caption_id);
CREATE INDEX guess_requests_by_study ON guess_requests (study_id);
CREATE UNIQUE INDEX one_model_guess ON guess_requests (caption_id, study_id, model) WHERE chosen_place IS NOT NULL;
CREATE TRIGGER delete_guess_request AFTER DELETE ON guess_requests
BEGIN
    DELETE FROM model_requests WHERE id = OLD.request_id;
END;

-- Each type that has been exploratory, with all the keywords that it has had. To remove one and add it again confirms nothing.
CREATE TABLE found_types (
    study_id BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    name     TEXT NOT NULL,
    keywords TEXT NOT NULL,
    PRIMARY KEY (study_id, name)
);

-- An imported worker's name is kept only if one of their captions holds it, so that exports can take it out.
ALTER TABLE authors ADD COLUMN signature TEXT;
CREATE INDEX authors_with_signature ON authors (study_id) WHERE signature IS NOT NULL;
