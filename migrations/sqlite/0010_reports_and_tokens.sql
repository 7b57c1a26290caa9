-- How a condition is shown: its name for readers, and the paper's row that stands beside it.
ALTER TABLE conditions ADD COLUMN display_name TEXT;
ALTER TABLE conditions ADD COLUMN replicates TEXT;

CREATE INDEX labels_with_reasons ON labels (hit_id) WHERE reason IS NOT NULL;

-- Personal tokens for the API, as digests, so that a copy of the database lets nobody in.
CREATE TABLE api_tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id    BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    digest     TEXT NOT NULL UNIQUE,
    note       TEXT NOT NULL,
    created_at DATETIME NOT NULL
);

-- A study that was loaded from a report has new row ids. These two keep what its figures took from
-- the old ones: whether a caption without a hit is sampled, and which workers shared a batch.
ALTER TABLE captions ADD COLUMN sample_seed BIGINT;
CREATE TABLE loaded_batches (
    condition_id BIGINT NOT NULL REFERENCES conditions ON DELETE CASCADE,
    author_id    BIGINT NOT NULL REFERENCES authors ON DELETE CASCADE,
    batch        BIGINT NOT NULL,
    PRIMARY KEY (condition_id, author_id)
);
CREATE INDEX loaded_batches_by_author ON loaded_batches (author_id);
