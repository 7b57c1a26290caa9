-- Keep in step with ../postgres. Times are UTC, money is in minor units.

CREATE TABLE users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE,
    role          TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    -- A session is valid only for the epoch it began in. Raising this signs the user out.
    session_epoch BIGINT NOT NULL DEFAULT 0,
    is_disabled   BOOLEAN NOT NULL DEFAULT FALSE,
    created_at    DATETIME NOT NULL
);

CREATE TABLE sessions (
    -- A digest, so that a copy of the database signs nobody in.
    id_digest  TEXT PRIMARY KEY,
    data       TEXT NOT NULL,
    expires_at DATETIME NOT NULL
);

-- The secrets of the links that make the first admin, as digests.
CREATE TABLE setup_links (
    digest     TEXT PRIMARY KEY,
    expires_at DATETIME NOT NULL
);

CREATE TABLE image_sets (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE images (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    image_set_id  BIGINT NOT NULL REFERENCES image_sets ON DELETE CASCADE,
    name          TEXT NOT NULL, -- sorted by its bytes
    -- A set is ordered by (rank, name). Images that came with no list share the highest rank.
    rank          BIGINT NOT NULL,
    -- Of the imported file, and of the photo that was made from it for workers.
    source_digest TEXT NOT NULL,
    digest        TEXT NOT NULL,
    width         BIGINT NOT NULL,
    height        BIGINT NOT NULL,
    licence       TEXT,
    source        TEXT,
    UNIQUE (image_set_id, name)
);
CREATE INDEX images_in_order ON images (image_set_id, rank, name);
CREATE INDEX images_by_source ON images (image_set_id, source_digest);
CREATE INDEX images_by_photo ON images (digest);

-- The progress of each image import, so that any server can show it.
CREATE TABLE image_imports (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    image_set     TEXT NOT NULL,
    total         BIGINT NOT NULL,
    added         BIGINT NOT NULL DEFAULT 0,
    already_there BIGINT NOT NULL DEFAULT 0,
    skipped       BIGINT NOT NULL DEFAULT 0,
    -- The first of the skipped files, with reasons, one on each line.
    skipped_files TEXT NOT NULL DEFAULT '',
    has_ended     BOOLEAN NOT NULL DEFAULT FALSE,
    failure       TEXT,
    heard_at      DATETIME NOT NULL
);

CREATE TABLE studies (
    id                      INTEGER PRIMARY KEY AUTOINCREMENT,
    slug                    TEXT NOT NULL UNIQUE,
    state                   TEXT NOT NULL,
    title                   TEXT NOT NULL,
    -- By name, because a draft may come before its images.
    image_set               TEXT NOT NULL,
    first_images            BIGINT,
    images_per_worker       BIGINT NOT NULL,
    captions_per_image      BIGINT NOT NULL,
    abandon_after_seconds   BIGINT NOT NULL,
    idle_after_seconds      BIGINT NOT NULL,
    estimate_seconds        BIGINT NOT NULL,
    hourly_rate             BIGINT NOT NULL,
    currency                TEXT NOT NULL,
    bonus_cap               BIGINT NOT NULL,
    -- Prolific's, in hundredths of a percent.
    fee                     BIGINT NOT NULL,
    completion_code         TEXT,
    no_consent_code         TEXT,
    exclude_participants_of TEXT NOT NULL,
    contact                 TEXT,
    protocol                TEXT,
    consent                 TEXT,
    debrief                 TEXT,
    double_label_percent    BIGINT NOT NULL,
    miss_sample_percent     BIGINT NOT NULL,
    verify_arrivals         BOOLEAN NOT NULL,
    prolific_draft_id       TEXT,
    synced_at               DATETIME,
    sync_failure            TEXT,
    -- The server that moves this on runs the timed sync.
    next_sync_at            DATETIME,
    is_archived             BOOLEAN NOT NULL DEFAULT FALSE,
    -- Its Prolific ids are gone, so it could not tell who has taken part, and cannot reopen.
    is_purged               BOOLEAN NOT NULL DEFAULT FALSE,
    created_at              DATETIME NOT NULL
);

-- Never changed once it has a submission, so it also records what each worker was shown.
CREATE TABLE conditions (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id     BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    position     BIGINT NOT NULL,
    name         TEXT NOT NULL,
    preset       TEXT,
    instructions TEXT NOT NULL,
    min_words    BIGINT NOT NULL,
    max_words    BIGINT,
    has_workers  BOOLEAN NOT NULL,
    -- Its counted, surplus and pending submissions. Kept here so that consent need not count them.
    finishers    BIGINT NOT NULL DEFAULT 0,
    UNIQUE (study_id, name)
);

-- A study's lexicon.
CREATE TABLE reasoning_types (
    study_id BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    position BIGINT NOT NULL,
    name     TEXT NOT NULL,
    keywords TEXT NOT NULL,
    guide    TEXT NOT NULL,
    PRIMARY KEY (study_id, position)
);

-- A study's images, in the groups that all its conditions share. Fixed from the first consent on,
-- even if the image set grows.
CREATE TABLE study_images (
    study_id    BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    image_group BIGINT NOT NULL,
    image_id    BIGINT NOT NULL REFERENCES images,
    PRIMARY KEY (study_id, image_group, image_id)
);
CREATE INDEX study_images_by_image ON study_images (image_id);

CREATE TABLE batches (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    condition_id BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    -- From 0, up to the study's captions_per_image.
    round        BIGINT NOT NULL,
    image_group  BIGINT NOT NULL,
    -- It has a counted submission. Kept here so that finding a free batch skips the done ones.
    is_done      BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (condition_id, round, image_group)
);
CREATE INDEX batches_to_do ON batches (condition_id, round, image_group) WHERE NOT is_done;

CREATE TABLE consent_texts (
    digest TEXT PRIMARY KEY,
    body   TEXT NOT NULL
);

CREATE TABLE submissions (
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
    UNIQUE (study_id, participant_id),
    UNIQUE (study_id, prolific_submission_id),
    -- A preview holds no batch, and no query for balance, pay or exports selects its status.
    CHECK ((status = 'preview') = (batch_id IS NULL))
);
CREATE UNIQUE INDEX one_counted_for_each_batch ON submissions (batch_id) WHERE status = 'counted';
CREATE INDEX submissions_by_batch ON submissions (batch_id);
CREATE INDEX submissions_by_study ON submissions (study_id, id);
-- With all that a condition's tally reads.
CREATE INDEX submissions_by_status ON submissions (condition_id, status, last_seen_at, prolific_status, captions, seconds);

-- The workers that imported captions name. A name may be a Prolific id, so only a digest is kept.
CREATE TABLE imported_workers (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id     BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    name_digest  TEXT,
    UNIQUE (study_id, name_digest)
);

-- One row for each photo of a submission, which is a draft until the submission is finished, and
-- one for each imported caption.
CREATE TABLE captions (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    condition_id   BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    -- Both null if it was imported. The place is that on the worker's page, from 0.
    submission_id  BIGINT REFERENCES submissions ON DELETE CASCADE,
    position       BIGINT,
    imported_by    BIGINT REFERENCES imported_workers ON DELETE CASCADE,
    imported_at    DATETIME,
    image_id       BIGINT NOT NULL REFERENCES images,
    text           TEXT NOT NULL DEFAULT '',
    words          BIGINT NOT NULL DEFAULT 0,
    problem        TEXT,
    revision       BIGINT NOT NULL DEFAULT 0,
    stamp_tab      BIGINT,
    stamp_typed_at BIGINT,
    pasted         BIGINT NOT NULL DEFAULT 0,
    -- Set by the finish. A gap is a reported photo without a caption.
    is_gap         BOOLEAN NOT NULL DEFAULT FALSE,
    active_seconds BIGINT,
    UNIQUE (submission_id, position)
);
CREATE INDEX captions_by_image ON captions (image_id);
CREATE INDEX captions_by_condition ON captions (condition_id, submission_id);
CREATE INDEX captions_by_importer ON captions (imported_by) WHERE imported_by IS NOT NULL;

-- Text that a form or a choice replaced, or that a stale tab sent too late.
CREATE TABLE earlier_texts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    caption_id BIGINT NOT NULL REFERENCES captions ON DELETE CASCADE,
    -- A stale tab keeps one row up to date for as long as it types on the same revision.
    tab        BIGINT,
    base       BIGINT,
    typed_at   BIGINT,
    text       TEXT NOT NULL,
    UNIQUE (caption_id, tab, base)
);
CREATE INDEX earlier_texts_in_order ON earlier_texts (caption_id, id);

CREATE TABLE audits (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL UNIQUE,
    -- As in a shard file, without the sample.
    counts   TEXT NOT NULL,
    saved_at DATETIME NOT NULL
);

-- A hit is in a study's caption, or else in an audit's sample.
CREATE TABLE hits (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id   BIGINT REFERENCES studies ON DELETE CASCADE,
    caption_id BIGINT REFERENCES captions ON DELETE CASCADE,
    audit_id   BIGINT REFERENCES audits ON DELETE CASCADE,
    type       TEXT NOT NULL,
    -- Empty for a caption that was sampled because it has none.
    keywords   TEXT NOT NULL,
    -- The lexicon no longer finds it. It stays for its labels, should the lexicon change back.
    is_retired BOOLEAN NOT NULL DEFAULT FALSE,
    -- Its caption is counted or imported. Kept here so that the queue is one index. Null while its
    -- submission is returned or rejected, which takes it out of every queue.
    is_counted BOOLEAN,
    -- Random, so that the order of review gives nothing away. A skip moves it to the back.
    place      BIGINT NOT NULL,
    -- Random, from 0 to 99. Below the study's percentage, it is labelled twice.
    draw       BIGINT NOT NULL,
    -- What its labels come to, worked out again whenever they change. Null while it has none.
    verdict    TEXT,
    stage      TEXT NOT NULL DEFAULT 'open',
    -- The reviewer who has it in hand, so that no other is given it.
    held_by    TEXT,
    held_until DATETIME,
    UNIQUE (caption_id, type)
);
CREATE INDEX hits_to_review ON hits (study_id, stage, is_counted, place) WHERE NOT is_retired;
CREATE INDEX hits_with_labels ON hits (stage) WHERE verdict IS NOT NULL;
CREATE INDEX hits_in_order ON hits (study_id, place, id);
CREATE INDEX hits_in_hand ON hits (held_by) WHERE held_by IS NOT NULL;
CREATE INDEX hits_by_audit ON hits (audit_id, place) WHERE audit_id IS NOT NULL;

-- What results are computed from: the counts of each author's finished captions and their hits.
CREATE TABLE summaries (
    condition_id BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    -- A submission's id, minus an imported worker's, or 0 for imported captions that name none.
    author       BIGINT NOT NULL,
    -- As for hits.
    is_counted   BOOLEAN,
    summary      TEXT NOT NULL,
    PRIMARY KEY (condition_id, author)
) WITHOUT ROWID;

CREATE TABLE audit_examples (
    hit_id BIGINT PRIMARY KEY REFERENCES hits ON DELETE CASCADE,
    text   TEXT NOT NULL,
    -- The path or URL that the corpus gives, and the digest of the photo if it was found.
    image  TEXT NOT NULL,
    photo  TEXT
);

-- Only grows. A reviewer's latest label on a hit is the current one, unless they withdrew it.
CREATE TABLE labels (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hit_id     BIGINT NOT NULL REFERENCES hits ON DELETE CASCADE,
    reviewer   TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    reason     TEXT,
    note       TEXT,
    is_ruling  BOOLEAN NOT NULL,
    -- The hit's, when the label was given.
    keywords   TEXT NOT NULL,
    is_current BOOLEAN NOT NULL DEFAULT TRUE,
    -- It is current, and applies to the keywords that the hit has now.
    holds      BOOLEAN NOT NULL DEFAULT TRUE,
    created_at DATETIME NOT NULL
);
CREATE UNIQUE INDEX one_current_label ON labels (hit_id, reviewer, is_ruling) WHERE is_current;
CREATE INDEX labels_by_hit ON labels (hit_id);

-- Those that await review on Prolific, and never consented here.
CREATE TABLE unknown_submissions (
    study_id    BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    prolific_id TEXT NOT NULL,
    PRIMARY KEY (study_id, prolific_id)
);

-- The ledger of bonuses. Its lines and events only grow.
CREATE TABLE payments (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id    BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    -- That of its last event.
    state       TEXT NOT NULL,
    -- Prolific's, if it goes through the API.
    quote_id    TEXT,
    quote_total BIGINT
);
CREATE INDEX payments_by_study ON payments (study_id);

CREATE TABLE payment_lines (
    payment_id    BIGINT NOT NULL REFERENCES payments ON DELETE CASCADE,
    submission_id BIGINT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    amount        BIGINT NOT NULL CHECK (amount > 0),
    -- So that a sync can tell this amount from earlier ones.
    paid_before   BIGINT NOT NULL,
    -- The part of that which the ledger did not hold.
    adopted       BIGINT NOT NULL,
    PRIMARY KEY (submission_id, payment_id)
);
CREATE INDEX payment_lines_by_payment ON payment_lines (payment_id);

CREATE TABLE payment_events (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    payment_id BIGINT NOT NULL REFERENCES payments ON DELETE CASCADE,
    state      TEXT NOT NULL,
    made_at    DATETIME NOT NULL,
    actor      TEXT NOT NULL,
    note       TEXT
);
CREATE INDEX payment_events_by_payment ON payment_events (payment_id);

-- Who changed what. It names things, and does not refer to them, so that it outlives them.
CREATE TABLE changes (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    made_at DATETIME NOT NULL,
    actor   TEXT NOT NULL,
    study   TEXT,
    action  TEXT NOT NULL
);
CREATE INDEX changes_by_study ON changes (study, id);
