-- Generated data for either database, in two parts. The first gives one photo many names.
WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < $images)
INSERT INTO images (image_set_id, name, rank, source_digest, digest, width, height)
SELECT image_set_id, substr(CAST(1000000000000 + n AS TEXT), 2) || '.jpg', rank,
    substr(source_digest, 1, 54) || (1000000000 + n), digest, width, height
FROM numbers, (SELECT * FROM images) AS first;


-- Two rounds of every batch are finished, and every tenth worker was preceded by one who left.
INSERT INTO consent_texts SELECT MIN(digest), 'Generated' FROM images;
INSERT INTO submissions (token, study_id, condition_id, batch_id, placement, status, participant_id,
    prolific_submission_id, device, consent_digest, consented_at, last_seen_at, estimate_seconds,
    hourly_rate, currency, bonus_cap, finished_at, seconds, time_source, captions)
SELECT $random_token, s.id, b.condition_id, b.id, 'free',
    CASE done WHEN 1 THEN 'counted' ELSE 'unfinished' END,
    'a0000' || (100000000000000000 + b.id) || done, 'b0000' || (100000000000000000 + b.id) || done,
    'computer', (SELECT MIN(digest) FROM consent_texts), s.created_at, '2020-01-01T00:00:00+00:00',
    s.estimate_seconds, s.hourly_rate, s.currency, s.bonus_cap, CASE done WHEN 1 THEN s.created_at END,
    CASE done WHEN 1 THEN 400 + b.id * 7919 % 500 END, CASE done WHEN 1 THEN 'browser' END, 10 * done
FROM batches b, studies s, (SELECT 0 AS done UNION SELECT 1) AS outcomes
WHERE b.round < 2 AND (done = 1 OR b.image_group % 10 = 0) ORDER BY b.round, b.image_group, b.id, done;
INSERT INTO authors (id, study_id, kind, number) SELECT id, study_id, 'participant', id FROM submissions;
UPDATE submissions SET author_id = id;
UPDATE batches SET is_done = TRUE WHERE round < 2;
UPDATE conditions SET finishers = (SELECT COUNT(*) FROM submissions WHERE condition_id = conditions.id AND status = 'counted');
-- These have about as many hits as the paper's four conditions.
INSERT INTO items (id, submission_id, position, shown, text)
SELECT (s.id - 1) * 10 + (i.shown - 1) % 10 + 1, s.id, (i.shown - 1) % 10, i.shown,
    CASE WHEN s.finished_at IS NULL THEN '' ELSE 'In a sunny park with tall trees there '
        || CASE WHEN $random % 100 < 35 THEN 'are two dogs' ELSE 'is a dog' END
        || CASE WHEN $random % 100 < 15 THEN ' under' ELSE ' near' END
        || CASE WHEN $random % 100 < 1 THEN ' a kite' ELSE ' a green bench' END
        || CASE WHEN $random % 100 < 17 THEN ', not running' ELSE ', resting' END
        || CASE WHEN $random % 100 < 12 THEN ' after a walk.' ELSE ' quietly.' END END
FROM submissions s CROSS JOIN batches b CROSS JOIN study_items i
WHERE b.id = s.batch_id AND i.study_id = s.study_id AND i.image_group = b.image_group ORDER BY s.id;
INSERT INTO counters SELECT 'items', MAX(id) FROM items;
INSERT INTO captions (id, origin, condition_id, submission_id, author_id, position, image_id, words, text)
SELECT t.id, 'worker', s.condition_id, s.id, s.id, t.position, t.shown, 12 + $random % 20, t.text
FROM items t JOIN submissions s ON s.id = t.submission_id WHERE s.finished_at IS NOT NULL ORDER BY t.id;
INSERT INTO caption_counts (study_id, condition_id, author_id, submission_id, since, inclusion, counts)
SELECT s.study_id, s.condition_id, s.id, s.id, 0, 'counted',
    '{"work":{"image_group":' || b.image_group || ',"seconds":' || s.seconds || '},"images":0,"words":['
    || (SELECT string_agg('[' || words || ',1]', ',') FROM captions WHERE submission_id = s.id) || '],"hits":[]}'
FROM submissions s JOIN batches b ON b.id = s.batch_id WHERE s.status = 'counted';
