CREATE TABLE benchmarks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL UNIQUE,
    -- The reasoning type that it tests, as audits name it.
    type       TEXT NOT NULL,
    item_count BIGINT NOT NULL
);

CREATE TABLE benchmark_items (
    benchmark_id BIGINT NOT NULL REFERENCES benchmarks ON DELETE CASCADE,
    -- Its place in the benchmark's file, from 0. The tables below call this `item`.
    position     BIGINT NOT NULL,
    image        TEXT NOT NULL,
    digest       TEXT NOT NULL,
    width        BIGINT NOT NULL,
    height       BIGINT NOT NULL,
    -- A JSON list of captions.
    options      TEXT NOT NULL,
    gold         BIGINT NOT NULL,
    -- A random number. People get the items in this order.
    place        BIGINT NOT NULL,
    PRIMARY KEY (benchmark_id, position)
);
CREATE INDEX benchmark_items_by_place ON benchmark_items (benchmark_id, place, position);
CREATE INDEX benchmark_items_by_digest ON benchmark_items (digest);

-- A row of the benchmarks' tables. It need not be a model behind an endpoint.
CREATE TABLE scored_models (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    label            TEXT NOT NULL,
    comparable_label TEXT NOT NULL UNIQUE,
    compute          TEXT,
    group_name       TEXT,
    -- The audit of its training data.
    audit_id         BIGINT REFERENCES audits ON DELETE SET NULL
);

-- One model's answers to one benchmark.
CREATE TABLE answer_sets (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    benchmark_id    BIGINT NOT NULL REFERENCES benchmarks ON DELETE CASCADE,
    scored_model_id BIGINT NOT NULL REFERENCES scored_models ON DELETE CASCADE,
    -- The endpoint's name for the model. Answers from a file have none.
    model_id        TEXT,
    UNIQUE (benchmark_id, scored_model_id)
);

CREATE TABLE answers (
    answer_set_id BIGINT NOT NULL REFERENCES answer_sets ON DELETE CASCADE,
    item          BIGINT NOT NULL,
    -- An answer that could not be read has none.
    choice        BIGINT,
    outcome       TEXT NOT NULL,
    text          TEXT NOT NULL,
    PRIMARY KEY (answer_set_id, item)
);

-- The answers of staff. They name the account, so that they outlive it.
CREATE TABLE person_answers (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    benchmark_id BIGINT NOT NULL REFERENCES benchmarks ON DELETE CASCADE,
    person       TEXT NOT NULL,
    item         BIGINT NOT NULL,
    choice       BIGINT NOT NULL,
    UNIQUE (benchmark_id, person, item)
);

-- A request about an item has these, and neither a study nor an audit.
ALTER TABLE model_requests ADD COLUMN answer_set_id BIGINT REFERENCES answer_sets ON DELETE CASCADE;
ALTER TABLE model_requests ADD COLUMN item BIGINT;
CREATE INDEX model_requests_by_item ON model_requests (answer_set_id, item) WHERE answer_set_id IS NOT NULL;
