-- Files that may have no owner: those that a job is storing, and those whose owner has been deleted.
-- A file is kept while a running job holds it. After that, it is removed unless it has an owner.
CREATE TABLE file_holds (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL,
    -- The job may be gone, and there is none for a file whose owner has been deleted.
    job_id BIGINT
);
CREATE INDEX file_holds_by_digest ON file_holds (digest);

-- Each removal of a file. The same content is then stored under the next generation's path, so a
-- deletion can take nothing that was stored after it, however late it is carried out.
CREATE TABLE removed_files (
    digest     TEXT NOT NULL,
    generation BIGINT NOT NULL,
    is_deleted BOOLEAN NOT NULL,
    PRIMARY KEY (digest, generation)
);
CREATE INDEX files_to_delete ON removed_files (digest) WHERE NOT is_deleted;

CREATE INDEX audit_examples_by_photo ON audit_examples (photo) WHERE photo IS NOT NULL;

-- Tokens that were made without an expiry get 90 days from the upgrade.
ALTER TABLE api_tokens ADD COLUMN expires_at DATETIME;
UPDATE api_tokens SET expires_at = strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now', '+90 days');

-- The digest of the report that the study was made for, until loading that has ended.
ALTER TABLE studies ADD COLUMN unfinished_report TEXT;
