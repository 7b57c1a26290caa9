-- A model behind an OpenAI-compatible endpoint. Only the name of its key's variable is stored.
CREATE TABLE models (
    name         TEXT PRIMARY KEY,
    url          TEXT NOT NULL,
    model_id     TEXT NOT NULL,
    key_variable TEXT,
    concurrency  BIGINT NOT NULL,
    max_tokens   BIGINT NOT NULL
);

-- An author that is a model has its name here. Its captions are stored as imported ones are.
ALTER TABLE authors ADD COLUMN model TEXT;
CREATE UNIQUE INDEX authors_by_model ON authors (model, study_id) WHERE model IS NOT NULL;
ALTER TABLE captions ADD COLUMN breaks_length_rule BOOLEAN NOT NULL DEFAULT FALSE;

-- One request to a model, with its reply. It names the model, so that it outlives it, and it goes
-- with the caption that it quotes or wrote.
CREATE TABLE model_requests (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id          BIGINT REFERENCES studies ON DELETE CASCADE,
    audit_id          BIGINT REFERENCES audits ON DELETE CASCADE,
    model             TEXT NOT NULL,
    model_id          TEXT NOT NULL,
    -- A request for a caption has these, and the last if its reply was whole.
    condition_id      BIGINT REFERENCES conditions ON DELETE CASCADE,
    image_id          BIGINT REFERENCES images ON DELETE CASCADE,
    caption_id        BIGINT REFERENCES captions ON DELETE CASCADE,
    -- A request to a judge has these. Its prediction holds while the hit has the same keywords.
    hit_id            BIGINT REFERENCES hits ON DELETE CASCADE,
    keywords          TEXT,
    prediction        TEXT,
    prompt            TEXT NOT NULL,
    -- The request's other parameters, as JSON.
    settings          TEXT NOT NULL,
    raw_reply         TEXT NOT NULL,
    outcome           TEXT NOT NULL,
    prompt_tokens     BIGINT,
    completion_tokens BIGINT,
    made_at           DATETIME NOT NULL
);
CREATE INDEX model_requests_by_study ON model_requests (study_id, id);
CREATE INDEX model_requests_by_audit ON model_requests (audit_id, id) WHERE audit_id IS NOT NULL;
CREATE INDEX model_requests_by_condition ON model_requests (condition_id, outcome) WHERE condition_id IS NOT NULL;
CREATE INDEX model_requests_by_image ON model_requests (image_id, condition_id) WHERE image_id IS NOT NULL;
CREATE INDEX model_requests_by_caption ON model_requests (caption_id) WHERE caption_id IS NOT NULL;
CREATE INDEX model_requests_by_hit ON model_requests (hit_id) WHERE hit_id IS NOT NULL;
CREATE UNIQUE INDEX one_model_caption ON model_requests (image_id, condition_id, model) WHERE caption_id IS NOT NULL;
CREATE UNIQUE INDEX one_prediction ON model_requests (hit_id, model, keywords) WHERE prediction IS NOT NULL;
