-- Every code that a study has had. The log of changes names the earlier ones.
CREATE TABLE study_codes (
    study_id         BIGINT NOT NULL REFERENCES studies ON DELETE CASCADE,
    code             TEXT NOT NULL,
    -- Otherwise it is for those who decline.
    is_for_finishers BOOLEAN NOT NULL,
    PRIMARY KEY (study_id, code, is_for_finishers)
);
WITH edits AS (
    SELECT s.id, c.action FROM studies s JOIN changes c ON c.study = s.slug AND c.made_at >= s.created_at
    WHERE c.action LIKE 'Edited the study: %'
), found (study_id, code, is_for_finishers) AS (
SELECT id, completion_code, TRUE FROM studies
UNION SELECT id, no_consent_code, FALSE FROM studies
UNION SELECT id, substr(rest, 1, instr(rest, ' ') - 1), TRUE FROM (
    SELECT id, substr(action, instr(action, 'changed completion_code from ') + 29) AS rest FROM edits
    WHERE instr(action, 'changed completion_code from ') > 0)
UNION SELECT id, substr(rest, 1, instr(rest, ' ') - 1), FALSE FROM (
    SELECT id, substr(action, instr(action, 'changed no_consent_code from ') + 29) AS rest FROM edits
    WHERE instr(action, 'changed no_consent_code from ') > 0)
)
INSERT INTO study_codes (study_id, code, is_for_finishers)
SELECT study_id, code, is_for_finishers FROM found WHERE code NOT IN ('', 'nothing');

-- Erasure left the free text of the pay record.
UPDATE submissions SET exclusion_reason = NULL,
    grant_reason = CASE WHEN grant_reason IS NOT NULL THEN '[erased]' END
WHERE status = 'erased';
UPDATE payment_events SET note = '[erased]'
WHERE note IS NOT NULL AND state IN ('paid', 'cancelled') AND EXISTS (
    SELECT 1 FROM payment_lines l JOIN submissions s ON s.id = l.submission_id JOIN authors a ON a.id = s.author_id
    WHERE l.payment_id = payment_events.payment_id AND s.status = 'erased' AND (
        NOT EXISTS (SELECT 1 FROM payment_lines m JOIN submissions o ON o.id = m.submission_id
            WHERE m.payment_id = l.payment_id AND o.author_id <> s.author_id)
        OR REPLACE(LOWER(note), printf('w%04d', a.number), '') <> LOWER(note)
        OR length(s.participant_id) > 2 AND REPLACE(LOWER(note), LOWER(s.participant_id), '') <> LOWER(note)));

-- Its amounts on Prolific are not in the study's currency, and so are compared with none here.
ALTER TABLE submissions ADD COLUMN is_in_other_currency BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE submissions SET is_in_other_currency = TRUE, prolific_reward = NULL
WHERE EXISTS (SELECT 1 FROM prolific_listings l WHERE l.study_id = submissions.study_id
    AND l.prolific_id = submissions.prolific_study_id AND l.currency <> submissions.currency);

-- No shortfall is added to the granted bonus. Where one was known, researchers were told to include it.
ALTER TABLE submissions ADD COLUMN grant_is_whole BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE submissions SET grant_is_whole = TRUE
WHERE granted_bonus IS NOT NULL AND prolific_reward * 3600 < hourly_rate * estimate_seconds;

-- It was finished when a list from Prolific lacked it.
ALTER TABLE submissions ADD COLUMN was_unlisted BOOLEAN NOT NULL DEFAULT FALSE;
