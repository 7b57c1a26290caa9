-- An author is whoever wrote a caption: a participant, a worker that an import names, or the one
-- unnamed author of a study's other imported captions. Imported workers keep their ids.
ALTER TABLE imported_workers RENAME TO authors;
ALTER TABLE authors ADD COLUMN kind TEXT NOT NULL DEFAULT 'imported';
-- The number in the author's pseudonym. A participant has that of their first submission.
ALTER TABLE authors ADD COLUMN number BIGINT NOT NULL DEFAULT 0;
UPDATE authors SET number = id;
INSERT INTO authors (study_id, kind, number)
SELECT study_id, 'participant', id FROM submissions WHERE status <> 'preview' ORDER BY id;
INSERT INTO authors (study_id, kind)
SELECT DISTINCT k.study_id, 'unnamed' FROM summaries m JOIN conditions k ON k.id = m.condition_id
WHERE m.author = 0;
CREATE UNIQUE INDEX authors_by_pseudonym ON authors (kind, number, study_id);

-- Only a preview and its drafts have no author.
ALTER TABLE submissions ADD COLUMN author_id BIGINT REFERENCES authors ON DELETE CASCADE;
UPDATE submissions SET author_id = (SELECT id FROM authors
    WHERE study_id = submissions.study_id AND kind = 'participant' AND number = submissions.id);
CREATE INDEX submissions_by_author ON submissions (author_id);

DROP INDEX captions_by_importer;
ALTER TABLE captions RENAME COLUMN imported_by TO author_id;
UPDATE captions SET author_id = (SELECT author_id FROM submissions WHERE id = captions.submission_id)
WHERE submission_id IS NOT NULL;
UPDATE captions SET author_id = (SELECT a.id FROM conditions k JOIN authors a ON a.study_id = k.study_id
    WHERE k.id = captions.condition_id AND a.kind = 'unnamed')
WHERE submission_id IS NULL AND author_id IS NULL;
CREATE INDEX captions_by_author ON captions (author_id);

-- A reviewer is whoever labels a study's or an audit's hits. An account reviews under its user
-- name, and an import may name anyone.
CREATE TABLE reviewers (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id BIGINT REFERENCES studies ON DELETE CASCADE,
    audit_id BIGINT REFERENCES audits ON DELETE CASCADE,
    name     TEXT NOT NULL,
    UNIQUE (study_id, name),
    UNIQUE (audit_id, name)
);
INSERT INTO reviewers (study_id, audit_id, name)
SELECT h.study_id, h.audit_id, l.reviewer FROM labels l JOIN hits h ON h.id = l.hit_id
GROUP BY h.study_id, h.audit_id, l.reviewer ORDER BY MIN(l.id);

ALTER TABLE labels ADD COLUMN reviewer_id BIGINT REFERENCES reviewers ON DELETE CASCADE;
UPDATE labels SET reviewer_id = (SELECT r.id FROM hits h, reviewers r
    WHERE h.id = labels.hit_id AND r.name = labels.reviewer
      AND (r.study_id = h.study_id OR r.audit_id = h.audit_id));
DROP INDEX one_current_label;
ALTER TABLE labels DROP COLUMN reviewer;
CREATE INDEX labels_by_reviewer ON labels (reviewer_id, id);

-- A reservation lasts five minutes, so none is carried over.
DROP INDEX hits_in_hand;
ALTER TABLE hits DROP COLUMN held_by;
ALTER TABLE hits RENAME COLUMN held_until TO reserved_until;
ALTER TABLE hits ADD COLUMN reserved_by BIGINT REFERENCES reviewers ON DELETE SET NULL;
CREATE INDEX hits_by_reservation ON hits (reserved_by) WHERE reserved_by IS NOT NULL;
