-- Generated data for scale.rs, in two parts. First, names for one photo.
WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < $images)
INSERT INTO images (image_set_id, name, rank, source_digest, digest, width, height)
SELECT image_set_id, printf('%012d.jpg', n), rank, printf('%064d', n), digest, width, height
FROM numbers, (SELECT * FROM images);


-- Two rounds of every batch are finished, and every tenth worker was preceded by one who left.
INSERT INTO consent_texts VALUES (printf('%064d', 0), 'Generated');
INSERT INTO submissions (token, study_id, condition_id, batch_id, placement, status, participant_id,
    prolific_submission_id, device, consent_digest, consented_at, last_seen_at, estimate_seconds,
    hourly_rate, currency, bonus_cap, finished_at, seconds, time_source, captions)
SELECT randomblob(16), s.id, b.condition_id, b.id, 'free', iif(done, 'counted', 'unfinished'),
    printf('a%022d%d', b.id, done), printf('b%022d%d', b.id, done), 'computer', printf('%064d', 0),
    s.created_at, '2020-01-01T00:00:00+00:00', s.estimate_seconds, s.hourly_rate, s.currency, s.bonus_cap,
    iif(done, s.created_at, NULL), iif(done, 400 + b.id * 7919 % 500, NULL), iif(done, 'browser', NULL), 10 * done
FROM batches b, studies s, (SELECT 0 AS done UNION SELECT 1)
WHERE b.round < 2 AND (done OR b.image_group % 10 = 0) ORDER BY b.round, b.image_group, b.id, done;
UPDATE batches SET is_done = TRUE WHERE round < 2;
UPDATE conditions SET finishers = (SELECT COUNT(*) FROM submissions WHERE condition_id = conditions.id AND status = 'counted');
-- About as many hits as in the paper's four conditions.
INSERT INTO captions (condition_id, submission_id, position, image_id, words, text)
SELECT s.condition_id, s.id, (i.image_id - 1) % 10, i.image_id, 12 + abs(random()) % 20,
    iif(s.finished_at IS NULL, '', 'In a sunny park with tall trees there ' || iif(abs(random()) % 100 < 35, 'are two dogs', 'is a dog')
    || iif(abs(random()) % 100 < 15, ' under', ' near') || iif(abs(random()) % 100 < 1, ' a kite', ' a green bench')
    || iif(abs(random()) % 100 < 17, ', not running', ', resting') || iif(abs(random()) % 100 < 12, ' after a walk.', ' quietly.'))
FROM submissions s CROSS JOIN batches b CROSS JOIN study_images i
WHERE b.id = s.batch_id AND i.study_id = s.study_id AND i.image_group = b.image_group ORDER BY s.id;
INSERT INTO summaries (condition_id, author, is_counted, summary)
SELECT s.condition_id, s.id, TRUE, json_object('work', json_array(b.image_group, s.seconds), 'images', 0,
    'words', json((SELECT json_group_array(json_array(words, 1)) FROM captions WHERE submission_id = s.id)), 'hits', json_array())
FROM submissions s JOIN batches b ON b.id = s.batch_id WHERE s.status = 'counted';
